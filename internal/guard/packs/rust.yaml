languages: [rust]
exits: [Err, err, panic, bail, unreachable]
guards:
  - {weight: 4, asserts: condition, match: ["assert!", "ensure!"]}
  - {weight: 3, asserts: "==", match: ["assert_eq!"]}
  - {weight: 3, asserts: "!=", match: ["assert_ne!"]}
  - {class: assertion, weight: 1, asserts: condition, match: ["debug_assert!"]}
  - class: overflow
    weight: 5
    match: [
      checked_add(, checked_sub(, checked_mul(, checked_div(, checked_rem(, checked_pow(, checked_shl(,
      checked_neg(, checked_ceil_div(]
  - class: overflow
    weight: 4
    match: [saturating_add(, saturating_sub(, saturating_mul(]
  - class: crypto
    weight: 7
    match: [ct_eq(, danger_accept_invalid_certs(, danger_accept_invalid_hostnames(]
  - class: path
    weight: 5
    match: [canonicalize(]
  - class: validation
    weight: 4
    calls: [assert]
