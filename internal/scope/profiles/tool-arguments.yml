# For a library that checks the arguments of an agent's tool calls. A flaw is in
# scope when the dangerous value travels in a tool argument, or in an MCP server
# configuration that a caller supplies. docs/scope.md describes the format.
name: tool-arguments
description: Flaws that a check on tool-call arguments could stop.

lists:
  lacks: [no, missing, lack, lacking, without, absence, absent, omit, skip, improper, incorrect, insufficient, inadequate, broken, incomplete, weak, flawed]
  fails: [not, never, fail to, failure to, without, "doesn't"]
  bypass: [bypass, circumvent, evade, evasion, escape, defeat]
  filter: [allowlist, allow list, denylist, deny list, blocklist, block list, whitelist, blacklist, safelist]
  untrusted: [malicious, untrusted, attacker controlled, crafted, hostile, rogue, compromised, attacker prepared, attacker operated]
  given: [supplied, provided, controlled, specified, chosen, influenced, generated, defined]
  value: [argument, args, parameter, param, input, field, value, string]
  place: [path, filepath, filename, file name, directory, directories, folder, dir]
  project: [repository, repo, project, workspace, checkout, folder, codebase]
  settings: [config, configuration, settings, json, toml, yaml, yml, hook]
  spawn: [child process, subprocess, spawn, exec sync, exec async, exec file, execa, popen, os system, exec command, system call]
  inward: [internal, private, loopback, localhost, link local, metadata, intranet]

# Phrases that look like evidence and are not.
ignore:
  - is a|an ... tool|toolkit
  - tool for|that|to|which
  - cli|command-line|developer|coding|build|testing|management|security|automation tool
  - not in|via|through ... tool handler|call|argument|input
  - shell false
  - no|not ... http endpoint
  - metadata|token|authorization|oauth endpoint
  - authentication is not required
  - no authentication is required|needed
  - mcp registry

# What the value reaches.
in:
  - name: metachar-mismatch
    description: a check reads a command differently from the program that runs it
    words:
      - command-safety|stop-parsing
      - $bypass ... command|shell|exec|bash ... $filter|validation|validator|filter|parser
      - $bypass ... $filter ... command|shell
      - command|shell|exec|bash ... $filter|approve
      - command|shell|bash parsing|parser|validation|validator
      - parse|parsing|validate|validation ... shell|bash|powershell command|syntax
      - shell|parameter|brace|variable expansion
      - command|process substitution|chaining
    cwes: [150, 184]

  - name: command-injection
    description: a supplied value reaches a command line or a spawned process
    words:
      - command|argument|shell|option|flag injection
      - shell metacharacter|operator|true|interpolation
      - inject ... command|flag|option|argument
      - unsanitized|unescaped|unquoted|unvalidated|interpolate|concatenate ... $spawn
      - unsanitized|unescaped|unquoted|interpolate|concatenate ... shell|command
      - $given ... $spawn
      - $value ... as flag|option|command-line
      - stdio ... command|args|registration|environment|env|config|configuration
      - command ... args
    hints: [$spawn, argv, metacharacter, arbitrary ... command, command execution]
    cwes: [77, 78, 88]

  - name: code-injection
    description: a supplied value reaches an interpreter
    words:
      - code|eval|template|expression injection
      - eval|ssti|unsafe-reflection|function-constructor
      - $given ... getattr|exec|evaluate
      - pass|via|reach|use ... exec
      - inject ... python|code
    hints: [exec|getattr|dunder, arbitrary ... code, code execution]
    cwes: [94, 95, 470, 917, 1336]

  - name: delimiter-breakout
    description: a supplied value closes a quotation in generated code
    words:
      - triple quote
      - break out ... string|literal|quote|quotation
      - neutralization|neutralize|unescaped ... quote|delimiter
    cwes: [140, 149]

  - name: path-traversal
    description: a supplied path reaches files outside those intended
    needs: [tool-argument, server-config, model-output, mcp-server, agent-action]
    words:
      - path|directory traversal
      - traversal sequence|segment
      - symlink|symbolic-link|local-file-inclusion|unintended-file
      - arbitrary file|filesystem|local-file|host-file|path|directory|location
      - outside ... directory|directories|folder|workspace|root|vault
      - $lacks ... $place containment|boundary|restriction|confinement|validation
    cwes: [22, 23, 24, 27, 29, 35, 36, 41, 59, 61, 73]

  - name: ssrf-url
    description: a supplied URL is fetched
    needs: [tool-argument, server-config, model-output, mcp-server, agent-action]
    words:
      - ssrf|server-side-request-forgery
      - request|fetch|connect ... to ... $inward network|service|address|host|endpoint|ip|resource
      - fetch|request ... arbitrary url|host
    cwes: [918]

  - name: secret-interpolation
    description: a supplied value is expanded with secrets and sent out
    needs: [tool-argument, server-config, model-output, mcp-server]
    words:
      - resolve|expand|interpolate|substitute ... placeholder|environment-variable|env-var|process-env
      - environment-variable|env-var reference|expansion|interpolation|substitution|placeholder

  - name: query-injection
    description: a supplied query or value does more in a database than is allowed
    needs: [tool-argument, server-config, model-output, mcp-server, agent-action]
    words:
      - sql|nosql|cypher|kql|query|graphql|sparql|ldap|xpath|soql|jql injection
      - sqli
      - inject ... sql|cypher|kql|query
      - $bypass ... read-only|readonly
      - read-only|readonly ... $bypass
      - enforce ... read-only|readonly
    cwes: [89, 90, 643, 943]

  - name: unsafe-deserialization
    description: a supplied value is turned into objects
    needs: [tool-argument, server-config, model-output, mcp-server]
    words: [deserialization|deserialize|pickle|unpickle]
    cwes: [502]

# Layers that an argument check is not part of. Those of the usual weight only
# front a flaw, and yield to it. The heavier ones put it in another place.
out:
  - name: dns-rebinding-toctou
    description: a name resolves differently between another process's check and its fetch
    weight: 10
    needs: [ssrf-url]
    words: [dns-rebinding|dns-rebind|rebinding-attack]
    cwes: [350]

  - name: cms-access-control
    description: a flaw in a content management plugin, where no tool is called
    weight: 6
    unless: [tool-argument]
    words:
      - wordpress|drupal|joomla
      - subscriber|contributor broken|privilege|level

  - name: cross-tenant-authz
    description: one user or tenant reaches another's data
    words:
      - idor|direct-object-reference
      - cross tenant|workspace|user|organization|session|client|account
      - other|another tenant|user|organization|customer|client
      - $fails verify|check|validate ... ownership|owner
    cwes: [488, 566, 639, 653]

  - name: router-authz-logic
    description: the check of who may make a call is wrong
    words:
      - incorrect authorization
      - grant ... access to ... entire|every|all
      - policy|scope|permission bypass
    cwes: [863]

  - name: endpoint-authz
    description: an endpoint does not check who is calling
    words:
      - $lacks authentication|authorization|auth|access-control
      - $lacks any|proper|requiring|an|user|valid authentication|authorization|auth|access-control
      - $fails require|enforce|perform|implement|check|verify ... authentication|authorization|auth|access-control
      - authentication|authorization|auth|access-control bypass
      - bypass ... authentication|authorization|access-control
      - accept|expose|allow unauthenticated ... request|access|connection
      - mass assignment
      - bind|bound|listen ... 0.0.0.0|all-interfaces
    hints: [unauthenticated|unauthorized|unauthorised, privilege escalation]
    cwes: [266, 269, 276, 284, 285, 287, 288, 290, 306, 425, 862, 915, 1188, 1327]

  - name: cross-origin
    description: a web page reaches a server that trusts the browser
    weight: 7
    words:
      - csrf|cross-site-request-forgery|cors|cross-origin|same-origin|cswsh|websocket-hijacking|dns-rebinding
      - origin header|validation|check
      - $untrusted website|web-site
    unless: [ssrf-url]
    cwes: [346, 352, 942, 1385]

  - name: client-ui
    description: the flaw is in what a browser or desktop client shows or opens
    weight: 11
    words:
      - xss|cross-site-scripting|html-injection|inner-html|open-redirect|clickjacking
      - arbitrary html
      - javascript|script ... in ... browser
      - deeplink|deep-link|one-click|open-external
      - url|uri|protocol|scheme handler ... app|application|browser
      - click ... link
    cwes: [79, 80, 601, 1021]

  - name: hostile-server
    description: the value comes from a server's reply, not from a caller
    weight: 9
    unless: [server-config]
    words:
      - connect ... $untrusted ... server
      - $untrusted remote|upstream mcp|server
      - $untrusted mcp|oauth|authorization server
      - oauth ... redirect|redirection|metadata|discovery|callback
      - tool poisoning|shadowing|name-collision

  - name: on-disk-compromise
    description: the value comes from a file, package or model that is loaded
    weight: 9
    unless: [tool-argument, metachar-mismatch]
    words:
      - open|clone|load|start|run|launch ... $untrusted ... $project
      - $untrusted $project
      - $project level|local|scoped|controlled|supplied ... $settings
      - defined|declared|committed in|inside|to ... $project
      - $untrusted ... checkpoint|archive|bundle|manifest|zip|tar|plugin|model-file|pickle-file|package
      - $untrusted yaml|config|configuration|json|model|definition ... file
      - supply-chain|typosquatting|dependency-confusion|trust-dialog|workspace-trust|zip-slip|search-path
      - predictable|insecure|shared ... tmp|temporary
    cwes: [377, 378, 379, 426, 427, 494, 506, 829]

  - name: runs-by-design
    description: the feature is meant to run code, and lacks a sandbox or a gate
    weight: 6
    unless: [server-config, tool-argument]
    words:
      - $lacks sandbox|sandboxing|isolation
      - $lacks the|any|proper|docker|container ... sandbox|sandboxing|isolation
      - unsandboxed|by-design
      - custom python|javascript|code tool|node|function|component
      - code node

  - name: resource-exhaustion
    description: the flaw uses up resources or crashes the service
    weight: 3
    words: [denial-of-service|dos|redos|crash|exhaustion|out-of-memory]
    cwes: [248, 400, 401, 674, 770, 835, 1333]

  - name: secret-handling
    description: the service stores, logs or protects secrets badly
    words:
      - hard-coded|hardcoded|default secret|credential|password|key|token
      - log|logged|stored ... plaintext|cleartext|plain-text
      - certificate verification|validation
    cwes: [201, 209, 295, 312, 319, 321, 327, 328, 330, 338, 347, 522, 532, 798]

# Where the value comes from.
roles:
  in:
    - name: tool-argument
      description: the value is an argument of a tool call
      weight: 3
      words:
        - tool argument|args|parameter|param|input|handler|implementation
        - $value ... of|in|to ... tool
        - via|through|in|using the|its|a ... tool
        - tool ... accept|pass|take|interpolate|concatenate|build|construct|join|fetch|forward
        - the|multiple|several ... mcp tool
      hints: [tool|toolkit]

    - name: server-config
      description: the value is an MCP server configuration that a caller supplies
      weight: 4
      words:
        - stdio ... command|args|registration|environment|env|config|configuration
        - command ... args
        - custom mcp
        - create|add|register|configure|submit|save|supply|store ... mcp server|toolset
        - $given ... mcp server url|config|configuration
        - mcp server creation|registration
      unless: [on-disk-compromise]

    - name: model-output
      description: a model writes the value
      weight: 3
      words:
        - prompt injection
        - model|llm|agent|ai $given
        - llm|model output|response
        - $untrusted prompt

    - name: mcp-server
      description: the flaw is in an MCP server, whose inputs are tool arguments
      weight: 1
      words: [mcp|model-context-protocol|fastmcp]

    - name: agent-action
      description: the flaw is in something that an agent does
      weight: 1
      words:
        - coding|ai|autonomous agent|assistant
        - agentic|block|toolkit|agent

  out:
    - name: web-route
      description: the value arrives at an ordinary web route
      weight: 6
      unless: [server-config, model-output]
      words:
        - get|post|put|patch|delete api|v0|v1|v2|mcp
        - api v1|v2|v3
        - api|rest|http|upload|webhook endpoint|route
        - api ... endpoint
        - http request ... trigger
      hints: [endpoint|route|upload]

    - name: http-header
      description: the value arrives in an HTTP header
      weight: 4
      unless: [server-config]
      words:
        - supply|set|send|via|crafted|custom ... http|request|host header

otherwise:
  name: other
  description: names no flaw that a tool argument carries
