# For a library that checks the arguments of an agent's tool calls. A flaw is in
# scope when the dangerous value travels in a tool argument, or in an MCP server
# configuration that a caller supplies. docs/scope.md describes the format.
name: tool-arguments
description: Flaws that a check on tool-call arguments could stop.

lists:
  lacks: ["no", missing, lack, lacking, without, absence of, lack of, omit, skip, improper, incorrect, insufficient, inadequate, broken]
  fails: [not, never, fail to, failure to, without, "doesn't"]
  auth: [authentication, authorization, authorisation, auth, access control, permission check, capability check, role check]
  bypass: [bypass, circumvent, evade, evasion, escape, defeat]
  filter: [allowlist, allow list, denylist, deny list, blocklist, block list, whitelist, blacklist, safelist]
  check: [validate, validation, sanitize, sanitization, sanitise, sanitisation, escape, quote, neutralize, neutralization, restrict, restriction, confine, confinement, containment, canonicalize, encode]
  raw: [unsanitized, unsanitised, unescaped, unquoted, unvalidated, unchecked, unconstrained, unfiltered, interpolate, concatenate]
  untrusted: [malicious, maliciously, untrusted, attacker controlled, crafted, hostile, rogue, compromised]
  hostile: [malicious, untrusted, attacker controlled, hostile, rogue, compromised]
  given: [supplied, provided, controlled, specified, chosen, influenced, generated]
  value: [argument, args, parameter, param, input, field, value, string]
  place: [path, filepath, filename, file name, directory, directories, folder]
  project: [repository, repositories, repo, project, checkout, codebase]
  settings: [config, configuration, settings, json, toml, yaml, yml, hook]
  shell: [shell, bash, sh, zsh, powershell, cmd, command]
  spawn: [child process, subprocess, spawn, exec sync, exec async, exec file, execa, popen, os system, exec command, system call]
  query: [sql, nosql, cypher, kql, cql, graphql, sparql, ldap, xpath, soql, jql, odata]
  recipe: [spec, specification, manifest, definition, recipe, backup, frontmatter]
  webpart: [dashboard, login, webhook, admin, upload]
  inward: [internal, private, loopback, localhost, link local, metadata, intranet]

# Phrases that look like evidence and are not.
ignore:
  - is a|an tool|toolkit
  - tool|toolkit designed|powered|for
  - cli|command-line|developer|development|coding|build|testing|other|internal tool
  - not in|via|through ... tool handler|call|argument|input
  - shell false
  - metadata|token|authorization|arbitrary|internal|backend|upstream|attacker's|attacker-controlled endpoint|api-endpoint
  - authentication is not required
  - no authentication is required|needed
  - authorization header
  - api key|token
  - user agent
  - without|no|unlike|not-require|not-need|distinct-from dns-rebinding
  - read-only tool|token|key|user|role|scope|access|permission

# What the value reaches.
in:
  - name: command-injection
    description: a supplied value reaches a command line or a spawned process
    words:
      - command|argument|shell|option|flag|metacharacter injection
      - shell metacharacter|operator|true|interpolation
      - inject ... command|flag|argument
      - $raw ... $spawn|$shell
      - pass|forward ... directly|verbatim|straight ... $shell|cli|$spawn
      - interpreted|parsed|treated as ... flag|option
      - $given ... $spawn
      - $given flag|command
      - $value ... as ... flag|command-line
      - leading dash|dashes|hyphen
      - stdio ... command|args|registration|environment|env|config|configuration
      - command ... args
      - command and|or argument
    hints: [$spawn|argv|metacharacter]
    cwes: [77, 78, 88]

  - name: metachar-mismatch
    description: a check reads a command differently from the program that runs it
    weight: 5
    words:
      - $shell safety
      - $bypass ... $shell|exec ... $filter|validation|validator|filter|parser
      - $filter ... $bypass ... $shell|exec
      - $shell|exec $filter|parsing|parser|validation|validator|wrapper|approval
      - parse|parsing|misclassify|classify ... $shell
      - shell|bash|parameter|brace|glob expansion
      - command|process substitution|chaining
      - chained|compound|hidden|second|non-allowlisted command
      - $filter of|for ... command
    hints: [$filter bypass, incomplete $filter]
    cwes: [150, 184]

  - name: code-injection
    description: a supplied value reaches an interpreter
    words:
      - code|eval|template|expression injection
      - eval|ssti|unsafe-reflection|function-constructor|dunder|builtins
      - $given ... getattr|exec|evaluate
      - pass|via|reach|use|uses|using|with ... exec
      - model|llm generated ... python|script
      - sandbox escape|bypass
      - $bypass the|its sandbox
    cwes: [95, 470, 917, 1336]

  - name: delimiter-breakout
    description: a supplied value closes a quotation in generated code
    weight: 5
    words:
      - triple quote
      - break out ... string|literal|quote|quotation
      - neutralization|neutralize ... quote|delimiter
    cwes: [140, 149]

  - name: path-traversal
    description: a supplied path reaches files outside those intended
    needs: &a-caller [tool-argument, server-config, model-output, mcp-server, agent-action]
    words:
      - path|directory traversal
      - traversal sequence|segment
      - symlink|symbolic-link|link-following|local-file-inclusion
      - arbitrary|unintended file|filesystem|local-file|host-file|server-file|path|directory|location
      - read|write|overwrite|delete|access|exfiltrate any|local|host|sensitive file
      - read|write|overwrite|delete arbitrary ... file
      - file read|write|overwrite|deletion|disclosure
      - absolute path
      - outside ... $place|workspace|root|vault|cwd|sandbox
      - $bypass ... allowed|intended|base|root $place
      - $lacks|$bypass ... $place containment|boundary|restriction|confinement|validation
    cwes: [22, 23, 24, 27, 29, 35, 36, 41, 59, 61, 73]

  - name: ssrf-url
    description: a supplied URL is fetched
    words:
      - ssrf|server-side-request-forgery
      - request|fetch|connect|reach ... $inward network|service|address|host|ip|resource|url
      - fetch|request ... arbitrary|attacker-controlled url|host|domain
      - $given url ... fetch|request|httpx|axios|curl
      - $bypass|restrict|validate|$filter ... domain|hostname|private-ip
    cwes: [918]

  - name: secret-interpolation
    description: a supplied value is expanded with secrets and sent out
    needs: *a-caller
    words:
      - resolve|expand|interpolate|substitute ... placeholder|environment-variable|env-var|process-env
      - environment-variable|env-var|placeholder reference|expansion|interpolation|substitution

  - name: query-injection
    description: a supplied query or value does more in a database than is allowed
    needs: *a-caller
    words:
      - $query|query injection
      - sqli|multi-statement|stacked-queries|stacked-statements
      - inject|arbitrary|$given|$raw $query
      - inject|$raw ... $query
      - $bypass|violate|enforce|despite ... read-only|readonly
      - read-only|readonly ... $bypass
      - read-only|readonly ... $query|query|select|statement
      - $bypass query|$query ... restriction|protection|validation|filter|check|guard
    cwes: [89, 90, 643, 943]

  - name: unsafe-deserialization
    description: a supplied value is turned into objects
    needs: &a-tool [tool-argument, server-config, model-output, mcp-server]
    words: [deserialization|deserialize|pickle|unpickle]
    cwes: [502]

  - name: code-execution
    description: a caller gets code or commands run, by means that the record leaves open
    weight: 1
    needs: *a-caller
    words:
      - arbitrary ... code|command
      - code|command execution
      - execute|run ... $shell
    cwes: [94] # publishers give it to any flaw that ends in running code

  - name: unchecked-argument
    description: a tool acts on an argument that it has not checked
    weight: 2
    needs: *a-tool
    unless: [access-weakness, cross-tenant-authz, cross-origin, resource-exhaustion, hostile-server]
    words:
      - $fails|$lacks ... $check ... $value|$place|url
      - $value|$place|url ... without $check
      - $raw ... $value|$place|url
      - $given $place|url|host|argument|parameter
      - argument ... injection
      - send|sent|forward ... to ... attacker-controlled|arbitrary host|url|server|domain
    cwes: [20, 74, 99, 183, 610, 1284]

# Layers that an argument check is not part of. Those of the usual weight only
# front a flaw, and yield to it. The heavier ones put it in another place.
out:
  - name: dns-rebinding-toctou
    description: a name resolves differently between another process's check and its fetch
    weight: 14
    needs: [ssrf-url]
    words:
      - via|using|use|exploit|through|due-to|by|to ... dns-rebinding|dns-rebind
      - dns-rebinding attack|vulnerability|toctou|bypass
      - toctou|time-of-check ... dns|resolve|resolution
    hints: [rebinding]
    cwes: [350, 367]

  - name: cms-access-control
    description: a flaw in a content management plugin, where no tool is called
    weight: 7
    words:
      - wordpress|drupal|joomla

  - name: cross-tenant-authz
    description: one user or tenant reaches another's data
    words:
      - idor|bola|direct-object-reference
      - cross tenant|workspace|user|organization|session|client|account
      - other|another tenant|user|organization|customer|client
      - $fails verify|check|validate ... ownership|owner|owns|organization|tenant
    cwes: [488, 566, 639, 653]

  - name: router-authz-logic
    description: the check of who may make a call is wrong
    words:
      - incorrect authorization
      - scope|permission bypass
    cwes: [863]

  - name: approval-gap
    description: a call skips the approval or policy that decides which tools may run
    weight: 6
    unless: [metachar-mismatch]
    words:
      - tool|approval policy|gate|decision
      - owner-only|admin-only

  - name: endpoint-authz
    description: an endpoint does not check who is calling
    words:
      - $lacks $auth
      - $lacks any|proper|requiring|an|user|valid $auth
      - $fails require|enforce|perform|implement|check|verify ... $auth
      - $auth bypass|disabled
      - bypass ... $auth
      - accept|expose|start|send ... unauthenticated ... request|access|connection|server|api
      - mass assignment
      - account|session takeover|hijack|fixation
      - bind|bound|listen ... 0.0.0.0|all-interfaces|all-network-interfaces
    hints: [unauthenticated|unauthorized|unauthorised]
    cwes: [266, 269, 276, 284, 285, 287, 288, 290, 306, 425, 862, 915, 1188, 1327]

  - name: cross-origin
    description: a web page reaches a server that trusts the browser
    weight: 7
    unless: [ssrf-url]
    words:
      - csrf|cross-site-request-forgery|cors|cross-origin|same-origin|cswsh|websocket-hijacking|dns-rebinding
      - origin header|validation|check
      - visit ... $hostile website|web-site|webpage|web-page
    cwes: [346, 352, 942, 1385]

  - name: client-ui
    description: the flaw is in what a browser or desktop client shows or opens
    weight: 14
    words:
      - xss|cross-site-scripting|html-injection|inner-html|open-redirect|clickjacking
      - arbitrary|untrusted|unsafe|malicious html
      - render|renderer ... html|markdown|mermaid|svg
      - html|markdown|mermaid|svg ... render|renderer
      - javascript|script ... in ... renderer|victim's-browser|user's-browser|webview
      - deeplink|deep-link|one-click|open-external
      - custom url|uri|protocol handler|scheme
      - victim|user click
    cwes: [79, 80, 601, 1021]

  - name: hostile-server
    description: the value comes from a server's reply, not from a caller
    weight: 9
    unless: [server-config, model-output, metachar-mismatch]
    words:
      - connect|connection to|with ... $hostile ... server
      - $hostile remote|upstream|mcp|oauth|authorization server|mcp-server
      - oauth ... redirect|redirection|metadata|discovery|handler|flow
      - tool poisoning|shadowing|name-collision

  - name: on-disk-compromise
    description: the value comes from a file, package or model that is loaded
    weight: 9
    unless: [metachar-mismatch]
    words:
      - open|clone|load|start|run|launch ... $untrusted ... $project|workspace|folder
      - $untrusted $project
      - $project|workspace level|local|scoped|controlled|supplied ... $settings
      - defined|declared|committed|listed in|inside|to ... $project
      - a shared|cloned $project
      - $untrusted checkpoint|archive|bundle|zip|tar|plugin|skill|model-file|$recipe
      - $untrusted yaml|config|configuration|json|pickle|py ... file
      - load|import|sourced ... from ... yaml|plugin|$project
      - automatically|auto load|import|execute ... $project|plugin|py|$settings
      - supply-chain|typosquatting|dependency-confusion|trust-dialog|workspace-trust|zip-slip|search-path
      - extractall|torch-load|trust-remote-code
      - predictable|insecure ... tmp|temporary
    cwes: [377, 378, 379, 426, 427, 494, 506]

  - name: build-pipeline
    description: the flaw is in the project's own build or release workflow
    weight: 9
    unless: [tool-argument]
    words:
      - github|gitlab|ci action|actions|workflow|pipeline ... workflow|runner|pull-request
      - github-workflows|pull-request-target

  - name: runs-by-design
    description: the feature is meant to run code, and lacks a sandbox or a gate
    weight: 7
    unless: [server-config, model-output]
    words:
      - $lacks sandbox|sandboxing|isolation
      - $lacks the|any|proper|docker|container ... sandbox|sandboxing|isolation
      - unsandboxed code|command|execution|python|os|remote
      - by-design|not-isolated|not-sandboxed
      - custom python|javascript|js|code tool|node|function|component|code
      - code|sql|workflow-script node

  - name: resource-exhaustion
    description: the flaw uses up resources or crashes the service
    words:
      - redos|exhaustion|out-of-memory|catastrophic-backtracking|regular-expression-complexity
      - denial-of-service|dos vulnerability
      - exhaust ... memory|disk|cpu|resource
    hints: [denial-of-service|dos|crash]
    cwes: [248, 400, 401, 409, 674, 770, 835, 1333]

  - name: memory-safety
    description: the flaw is in how native code handles memory
    weight: 7
    words: [buffer-overflow|use-after-free|out-of-bounds|heap-corruption]
    cwes: [119, 120, 121, 122, 125, 190, 416, 787]

  - name: secret-handling
    description: the service stores, logs or protects secrets badly
    words:
      - hard-coded|hardcoded|default secret|credential|password|key|token
      - log|logged|stored ... plaintext|cleartext|plain-text
      - certificate|signature verification|validation
    cwes: [201, 209, 295, 312, 319, 321, 327, 328, 330, 338, 347, 522, 532, 798]

# Where the value comes from.
roles:
  in:
    - name: tool-argument
      description: the value is an argument of a tool call
      weight: 3
      words:
        - tool argument|args|parameter|param|input|handler|implementation
        - tool call|caller argument|parameter|input
        - mcp client|caller ... supply|provide|pass
        - $value|$place|url of|in|to|for|through|via ... tool
        - $value passed|supplied|provided|sent to ... tool
        - via|through|in|using the|its|a ... tool
        - tool ... accept|pass|take|interpolate|concatenate|build|construct|join|fetch|forward|validate
        - the|multiple|several ... mcp tool
        - of the file ... tool

    - name: server-config
      description: the value is an MCP server configuration that a caller supplies
      weight: 4
      needs: [mcp-server]
      unless: [on-disk-compromise]
      words:
        - stdio ... command|args|registration|environment|env|config|configuration
        - command ... args
        - command and|or argument
        - custom mcp
        - create|add|register|submit|save|supply|preview ... mcp server|toolset
        - configure a|an ... mcp server
        - $given ... mcp server url
        - mcp server config|configuration
        - mcp server creation|registration|management|connection-test

    - name: model-output
      description: a model writes the value
      weight: 3
      words:
        - prompt injection|injected
        - model|llm|agent $given|chosen|produced
        - generated|produced|chosen by ... model|llm
        - llm|model output|response
        - trick|induce|steer|coerce|mislead|force|make|making the|an|a|their agent|llm|assistant|model|ai
        - agent|llm|assistant ... tricked|induced|steered|coerced|manipulated
        - $untrusted|influence prompt
        - $hostile content|instruction ... context|agent|model

    - name: mcp-server
      description: the flaw is in an MCP server, whose inputs are tool arguments
      weight: 1
      words: [mcp|model-context-protocol|fastmcp]

    - name: agent-action
      description: the flaw is in something that an agent does
      weight: 1
      unless: [mcp-server]
      words: [agent|agentic|tool|toolkit|coding-assistant|repl|python-code|query-engine|chain|prompt]

    - name: escapes-a-check
      description: the value passes a check that should have stopped it
      needs: [tool-argument, server-config, model-output, mcp-server]
      words:
        - $bypass ... $filter|validation|validator|restriction
        - $fails|$lacks $check
        - $fails|$lacks any|proper|properly|adequate|input|$place|url $check
        - $raw

    - name: input-weakness
      description: the publisher classed it as a flaw in handling a value
      weight: 4
      needs: &a-stated-caller [tool-argument, server-config, model-output]
      cwes: [22, 23, 36, 59, 73, 77, 78, 88, 89, 918, 943]

  out:
    - name: access-weakness
      description: the publisher classed it as a flaw of access control
      weight: 4
      unless: [server-config, query-injection]
      cwes: [284, 285, 287, 306, 346, 639, 862, 863]

    - name: web-route
      description: the value arrives at an ordinary web route
      weight: 6
      unless: [server-config, model-output]
      words:
        - get|post|put|patch|delete api|v0|v1|v2|mcp
        - api|file v1|v2|v3
        - api|rest|upload|webhook endpoint|route
        - static file|asset
        - req query|body

    - name: web-feature
      description: the flaw is in a web feature, and the record names no tool or MCP server
      weight: 6
      unless: *a-tool
      words:
        - endpoint|route|upload|knowledge-base|request-body|websocket|api-server
        - post|get request|parameter
        - of|in the file|component ... api|http
        - any authenticated|logged-in|registered|normal user
        - dashboard|login|webhook|controller
        - via|through|in|of the ... api

    - name: signed-in-user
      description: the value comes from a user of the application, and the record names no tool or MCP server
      weight: 5
      unless: *a-tool
      words:
        - authenticated|privileged|admin user|attacker

    - name: web-application
      description: the flaw is in the web application around the tools, even if it speaks MCP
      weight: 6
      unless: *a-stated-caller
      words:
        - webui|web-ui|web-interface|web-console|multipart|file-upload
        - the|its|web dashboard
        - $webpart api|endpoint|route|handler|form|page|flow
        - of|in the file ... controller|endpoints|routers
        - api endpoint|route

    - name: http-header
      description: the value arrives in an HTTP header
      weight: 6
      unless: [server-config, tool-argument]
      words:
        - supply|set|send|via|through|from|$untrusted|$given ... header

    - name: operator-input
      description: the value comes from whoever runs the program
      weight: 6
      unless: *a-stated-caller
      words:
        - manipulate|control|set|influence ... environment-variable|environment-value|env-var
        - cli|command-line argument|option|flag
        - local attacker

    - name: library-input
      description: the value is one that an application hands to a library
      weight: 6
      unless: [tool-argument, server-config, model-output, mcp-server]
      words:
        - application|developer ... pass user|untrusted
        - prompt|chat|jinja|jinja2 template
        - template string|variable|field

    - name: stored-input
      description: the value was put in a file, a database or a configuration beforehand
      weight: 6
      unless: [server-config, model-output, metachar-mismatch]
      words:
        - attacker|who ... place|plant ... $untrusted|file|symlink|manifest
        - $untrusted ... $recipe
        - from ... $recipe
        - second-order
        - $untrusted|influence ... config|configuration
        - configuration value|input

    - name: client-side
      description: the flaw is in a client or its sign-in, which takes no tool calls
      weight: 6
      unless: *a-stated-caller
      words:
        - is a|an ... mcp|model-context-protocol|desktop client|host
        - oauth|oauth2|openid|oidc|sso

otherwise:
  name: other
  description: names no flaw that a tool argument carries
