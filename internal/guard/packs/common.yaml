# The vocabulary that all languages share. docs/guards.md explains the format.
exits: [return, break, continue]
failures: [
  throw, raise, revert, panic, abort, die, bail, err, error, errors, "fail*", exception, "false", "null",
  nil, none, bad, invalid, illegal, denied, forbidden, unauthorized, too, "reject*", einval, eperm, eacces,
  erange, eoverflow, memory, malformat, malformed, weird, errorf, "400", "401", "403", "404", "413"]
guards:
  - class: routine
    weight: 1
    words: [err, error, errno, result, res, ret, retval, rc, rv, code, status, ok, "*alloc", strdup]
    errors: [of_memory, no_memory, enomem, oom, nomem]

  - class: authorization
    weight: 8
    when: [call, flag]
    words: [
      authorized, authorised, unauthorized, authenticated, unauthenticated, permission, permissions, permitted,
      "privilege*", is_admin, superuser, is_staff, has_role, in_role, has_access, can_access, logged_in,
      csrf, xsrf, same_origin, acl]
    calls: [authorize, authorise, check_access, check_auth, check_permission, require_auth, require_role]
    errors: [unauthorized, unauthorised, forbidden, denied, eperm, eacces, not_authorized, not_permitted, security_exception, "401", "403"]
  - class: authorization
    weight: 6
    when: [call, equality]
    words: [authenticate, admin, owner, authority, role, origin, password, passwd, credential, credentials, secret, nonce, principal]
  - class: authorization
    weight: 5
    when: [call, flag]
    words: [allowed, disallowed, allow, deny, trusted, untrusted, restricted, allowlist, whitelist, blocklist, blacklist, secure, insecure]
    errors: [not_allowed]

  - class: crypto
    weight: 8
    when: [call, flag]
    words: [verifypeer, verifyhost, verifystatus, verified, hostcheck, skip_verify, revoked, pinned]
    calls: [
      verifyhost, verify_host, verify_hostname, verify_peer, verify_cert, verify_certificate, verify_signature,
      verify_sig, constant_time, compare_digest, timing_safe, timingsafe, timestrcmp, secure_compare]
    errors: [verification, bad_signature, invalid_signature]
  - class: validation
    weight: 6
    calls: [verify]
  - class: crypto
    weight: 5
    when: [call, equality]
    words: [signature, hmac, fingerprint, checksum]

  - class: overflow
    weight: 7
    when: [sum]
    words: [size_max, t_max, int_max, uint_max, long_max, max_value, max_int, max_int64, max_int32, max_uint64]
    errors: ["overflow*", "underflow*", eoverflow]
  - class: overflow
    weight: 6
    when: [order, call]
    words: [size_max, t_max, int_max, uint_max, long_max, max_value, min_value, max_int, max_int64, max_int32, "overflow*", "underflow*"]

  - class: bounds
    weight: 6
    when: [sum]
    words: &sizes ["*len", length, "*size", sizeof, capacity, cap, offset, index, idx, end, remaining, avail, available, left, count, pos]
    errors: [of_bounds, of_range, too_short, too_small, truncated, erange]
  - class: bounds
    weight: 5
    when: [order]
    words: *sizes
  - class: limit
    weight: 6
    when: [order]
    words: ["max*", limit, depth, quota]
    errors: [too_large, too_long, too_big, too_many, too_deep, "exceed*", excessive]

  - class: path
    weight: 6
    when: [call]
    words: [is_abs, is_absolute, symlink, symbolic_link, realpath, canonical, traversal, dotdot]
    errors: [traversal]
  - class: escaping
    weight: 6
    calls: ["sanitiz*", "sanitis*", escape_html, html_escape, escape_xml, xml_escape, escape_sql, shell_quote, shell_escape]
  - class: escaping
    weight: 4
    calls: [escape]

  - class: validation
    weight: 5
    when: [call]
    words: [valid, invalid, is_bad, safe, unsafe, legal, illegal, iscntrl, is_control, junk]
    calls: [validate]
    errors: [malformed, malformat, illegal_character, invalid_character, "smuggl*", injection]
  - class: validation
    weight: 4
    errors: [invalid, illegal, bad, einval]
  - class: validation
    weight: 3
    calls: [check, ensure]

  - class: state
    weight: 5
    when: [call, flag]
    words: [expired, frozen, paused]
    errors: [expired, already_initialized, "reentran*"]
