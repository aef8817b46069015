languages: [go]
exits: [panic, goto, Fatal, Fatalf, Exit]
guards:
  - class: crypto
    weight: 8
    match: ["InsecureSkipVerify:", "InsecureSkipVerify =", "MinVersion:", "hmac.Equal(", CompareHashAndPassword(]
  - class: limit
    weight: 6
    match: [LimitReader(, MaxBytesReader(, "ReadHeaderTimeout:", "MaxHeaderBytes:"]
  - class: path
    weight: 7
    match: ["filepath.IsLocal(", "fs.ValidPath(", SecureJoin(, EvalSymlinks(, "os.OpenRoot("]
  - class: path
    weight: 4
    match: ["filepath.Clean(", "path.Clean("]
  - class: escaping
    weight: 6
    match: [EscapeString(, QuoteMeta(, QuoteIdentifier(]
  - class: locking
    weight: 3
    match: [Lock(), RLock()]
