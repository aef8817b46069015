languages: [c]
exits: [goto, throw, abort, exit, _exit, die, fatal, panic, longjmp]
guards:
  - {class: assertion, weight: 1, asserts: condition, match: [assert, ASSERT, DEBUGASSERT, DCHECK]}
  - {weight: 4, asserts: condition, match: [CHECK]}
  - class: crypto
    weight: 8
    match: [SSL_get_verify_result(, X509_check_host(, SSL_set1_host(, CRYPTO_memcmp(, SSL_CTX_set_verify(, SSL_set_verify(]
  - class: crypto
    weight: 5
    match: [explicit_bzero(, memset_s(, OPENSSL_cleanse(, SecureZeroMemory(]
  - class: overflow
    weight: 7
    calls: [add_overflow, sub_overflow, mul_overflow, reallocarray]
  - class: bounds
    weight: 3
    match: [strlcpy(, strlcat(, strnlen(, strscpy(, strncpy_s(, memcpy_s(]
  - class: authorization
    weight: 8
    match: [capable(, ns_capable(, access_ok(, setuid(, seteuid(, setgroups(]
  - class: path
    weight: 6
    match: [O_NOFOLLOW, O_EXCL]
  - class: locking
    weight: 3
    match: [lock_guard, unique_lock, scoped_lock, EnterCriticalSection(]
    calls: [mutex_lock, spin_lock, mutex_acquire, share_lock]
