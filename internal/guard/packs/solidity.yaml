languages: [solidity]
exits: [revert, throw]
guards:
  - {weight: 6, asserts: condition, match: [require]}
  - {weight: 4, asserts: condition, match: [assert]}
  - class: authorization
    weight: 9
    match: [onlyOwner, onlyAdmin, onlyRole, onlyGovernance, onlyProxy, requiresAuth, _checkOwner(, _checkRole(]
    calls: [only]
  - class: authorization
    weight: 9
    when: [equality, call]
    words: [sender]
  - class: locking
    weight: 9
    match: [nonReentrant]
  - class: state
    weight: 7
    match: [initializer, reinitializer(, onlyInitializing, _disableInitializers(, whenNotPaused, whenPaused]
  - class: crypto
    weight: 7
    match: [ecrecover(, ECDSA.recover(, isValidSignatureNow(]
  - class: overflow
    weight: 5
    match: [toUint128(, toUint96(, toUint64(, toInt256(, toInt128(]
  - class: validation
    weight: 5
    match: [safeTransfer(, safeTransferFrom(]
  - class: economic
    weight: 7
    when: [order]
    words: [amount, balance, price, liquidity, collateral, supply, shares, allowance, deadline, timestamp]
    errors: [slippage, insufficient, stale]
