# The default profile. Your keywords select the records; this names the kind of
# flaw in each. To stop seeing a kind, move its shape from "in" to "out".
# docs/scope.md describes the format.
name: project
description: Flaws in my project and in what it builds on.

# Where a record fits several shapes equally, the one that its CWE confirms
# wins, and then the earlier one.
in:
  - name: malicious-code
    description: a package or release carries malicious code
    words:
      - malicious code in
      - embedded malicious code
      - backdoor|typosquatting|trojan-horse|dependency-confusion|supply-chain-attack
    cwes: [494, 506, 507, 829, 912]

  - name: command-injection
    description: input reaches a command line
    words:
      - command|argument|shell|option injection
      - shell metacharacter
      - inject|execute|run arbitrary os|shell|system command
    cwes: [77, 78, 88]

  - name: query-injection
    description: input changes a database or directory query
    words:
      - sql|nosql|ldap|xpath|cypher|hql injection
      - sqli|arbitrary-sql
    cwes: [89, 90, 564, 643, 943]

  - name: cross-site-scripting
    description: input runs as script in a browser
    words: [xss|cross-site-scripting|html-injection|arbitrary-web-script]
    cwes: [79, 80, 83, 87]

  - name: code-injection
    description: input is run as code
    words:
      - code|eval|template|expression|ognl|jndi injection
      - ssti|prototype-pollution|remote-file-inclusion|sandbox-escape
    hints: [arbitrary code|command, remote code execution]
    cwes: [94, 95, 96, 98, 470, 913, 917, 1321, 1336]

  - name: unsafe-deserialization
    description: untrusted data is turned into objects
    words: [deserialization|deserialisation|deserialize|unserialize|unpickle|object-injection]
    cwes: [502]

  - name: path-traversal
    description: a path reaches files that it should not
    words:
      - path|directory traversal
      - dot-dot|zip-slip|symlink|symbolic-link|local-file-inclusion
      - arbitrary|unrestricted file read|write|upload|deletion|overwrite
    hints: [arbitrary file]
    cwes: [22, 23, 24, 29, 35, 36, 59, 61, 73, 434]

  - name: server-side-request-forgery
    description: the server can be made to fetch what an attacker names
    words: [ssrf|server-side-request-forgery|xxe|external-entity|external-entities]
    cwes: [611, 918]

  - name: cross-site-request
    description: another site can act as the user, or send the user elsewhere
    words: [csrf|xsrf|cross-site-request-forgery|clickjacking|open-redirect|cors|dns-rebinding]
    cwes: [346, 352, 601, 942, 1021, 1385]

  - name: memory-corruption
    description: memory is read or written outside its bounds or lifetime
    words:
      - buffer|heap|stack|integer overflow|underflow|overrun|overread|over-read
      - out-of-bounds|use-after-free|double-free|memory-corruption|type-confusion|format-string|off-by-one
    cwes: [119, 120, 121, 122, 125, 126, 131, 134, 190, 191, 193, 415, 416, 787, 824, 843, 908]

  - name: authentication
    description: a caller's identity is not properly checked
    words:
      - authentication|login bypass
      - bypass|missing|improper|broken authentication
      - default|hard-coded|hardcoded password|credential
      - session-fixation|account-takeover
    hints: [without authentication, impersonate|spoof]
    cwes: [287, 288, 290, 294, 306, 307, 384, 521, 613, 640, 798, 1392]

  - name: authorization
    description: a caller can do more than it is entitled to
    words:
      - authorization|access-control|permission bypass
      - missing|improper|incorrect|broken authorization|access-control|permission
      - privilege-escalation|idor|direct-object-reference|mass-assignment
    hints: [gain|escalate|elevate privilege, bypass ... restriction]
    cwes: [250, 264, 266, 269, 276, 284, 285, 639, 732, 862, 863, 915]

  - name: cryptography
    description: encryption, signatures or certificates do not protect as they should
    words:
      - certificate|signature|hostname validation|verification
      - verify|validate ... certificate|signature
      - weak|broken|insecure encryption|cipher|hash|randomness
      - man-in-the-middle|timing-attack|side-channel|padding-oracle
    cwes: [203, 208, 295, 297, 310, 311, 319, 321, 326, 327, 328, 330, 338, 345, 347]

  - name: protocol-confusion
    description: two parties read the same message differently
    words:
      - request|response smuggling|splitting
      - crlf|header|log injection
      - cache poisoning
    cwes: [93, 113, 116, 117, 150, 436, 444]

  - name: race-condition
    description: the outcome depends on timing that an attacker can win
    words: [race-condition|data-race|toctou|time-of-check]
    cwes: [362, 366, 367]

  - name: information-disclosure
    description: data reaches someone who should not see it
    words:
      - information disclosure|leak|exposure
      - obtain|expose|leak|disclose sensitive
    hints: [leak|cleartext|plaintext]
    cwes: [200, 201, 209, 312, 359, 497, 522, 532, 668]

  - name: denial-of-service
    description: input can crash the program or use up its resources
    weight: 3 # often only the effect of another shape
    words:
      - denial-of-service|redos|infinite-loop|null-pointer-dereference|memory-leak
      - resource|memory|stack exhaustion|consumption
    hints: [crash|panic|hang|dos]
    cwes: [248, 369, 399, 400, 401, 404, 407, 409, 476, 617, 674, 770, 789, 835, 1333]

  - name: input-validation
    description: input is not checked well enough
    weight: 2
    words: [improper|insufficient|missing input validation]
    cwes: [20, 74, 1284]

out: []

otherwise:
  name: other-weakness
  description: a flaw of a kind that the profile does not name
  candidate: true
