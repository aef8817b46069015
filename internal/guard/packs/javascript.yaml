languages: [javascript]
exits: [throw]
guards:
  - {weight: 3, asserts: condition, match: [assert, invariant]}
  - class: crypto
    weight: 8
    match: ["rejectUnauthorized:", "jwt.verify(", checkServerIdentity(]
  - class: authorization
    weight: 7
    match: [UseGuards(, requireAuth, ensureAuthenticated, "httpOnly:", "sameSite:"]
  - class: validation
    weight: 4
    match: [hasOwnProperty(, "hasOwnProperty.call(", "Object.hasOwn(", "Object.create(null)"]
  - class: escaping
    weight: 4
    match: [encodeURIComponent(]
