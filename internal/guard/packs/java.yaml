languages: [java]
exits: [throw]
guards:
  - {class: assertion, weight: 1, asserts: condition, match: [assert]}
  - {weight: 4, asserts: condition, match: [checkArgument, checkState, Assert.isTrue, Validate.isTrue]}
  - class: "null"
    weight: 2
    match: [requireNonNull(, checkNotNull(, Assert.notNull(]
  - class: authorization
    weight: 8
    match: [PreAuthorize(, RolesAllowed(, Secured(, RequiresPermissions(, checkPermission(]
  - class: crypto
    weight: 8
    match: [MessageDigest.isEqual(, setEndpointIdentificationAlgorithm(, checkServerTrusted(, checkClientTrusted(, checkValidity(]
  - class: validation
    weight: 7
    match: [FEATURE_SECURE_PROCESSING, ACCESS_EXTERNAL_DTD, setExpandEntityReferences(, setObjectInputFilter(, SafeConstructor]
  - class: overflow
    weight: 6
    match: [addExact(, subtractExact(, multiplyExact(, toIntExact(]
  - class: escaping
    weight: 6
    match: [htmlElementContent(, Encode.forHtml(]
  - class: locking
    weight: 2
    match: [synchronized(, lock()]
