languages: [ruby]
exits: [raise, fail, next, abort, halt, throw, head]
guards:
  - class: authorization
    weight: 8
    match: [authorize, authorize!, authenticate_user!, protect_from_forgery, verify_authenticity_token, policy_scope, can?, cannot?]
  - class: crypto
    weight: 8
    match: [VERIFY_PEER]
  - class: validation
    weight: 6
    match: [permit(, safe_load]
  - class: escaping
    weight: 6
    match: [sanitize, html_escape, shellescape, Shellwords.escape]
  - class: locking
    weight: 3
    match: [synchronize, with_lock]
