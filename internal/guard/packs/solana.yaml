# Anchor and native Solana programs.
languages: [rust]
guards:
  - weight: 6
    asserts: condition
    match: ["require!"]
  - weight: 7
    asserts: condition
    argument: true
    match: ["constraint ="]
  - {weight: 6, asserts: "==", match: ["require_eq!"]}
  - {weight: 6, asserts: "!=", match: ["require_neq!"]}
  - {weight: 6, asserts: ">", match: ["require_gt!", "require_keys_gt!"]}
  - {weight: 6, asserts: ">=", match: ["require_gte!", "require_keys_gte!"]}
  - {class: account, weight: 8, asserts: "==", match: ["require_keys_eq!"]}
  - {class: account, weight: 7, asserts: "!=", match: ["require_keys_neq!"]}

  - class: signer
    weight: 9
    match: [
      is_signer, "Signer<", "has_one =", has_one, "owner ==", "owner !=", "owner() ==", "owner() !=",
      "token::authority =", "associated_token::authority =", "mint::authority ="]
    calls: [assert_signer, check_signer, assert_owner, assert_owned, check_owner, account_owner, validate_owner]
    errors: [required_signature, illegal_owner, owner_mismatch, invalid_owner]
  - class: signer
    weight: 9
    argument: true
    match: ["owner ="]
  - class: account
    weight: 8
    match: ["key() ==", "key() !=", "key ==", "key !=", "token::mint =", "associated_token::mint ="]
    calls: [check_program, check_id]
    errors: [incorrect_program, mint_mismatch, invalid_seeds]
  - class: account
    weight: 8
    argument: true
    match: ["address =", "seeds ="]
  - class: account
    weight: 6
    argument: true
    match: ["bump =", "close ="]
  - class: account
    weight: 6
    match: [is_writable]
  - class: account
    weight: 7
    when: [equality]
    words: [mint, program_id, pubkey, vault]
  - class: state
    weight: 6
    when: [call, flag]
    words: [is_initialized, rent_exempt]
  - class: economic
    weight: 7
    when: [order]
    words: [slippage, amount, lamports, balance, price, liquidity, collateral, supply]
    errors: [slippage, insufficient, stale]
