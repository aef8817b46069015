languages: [php]
exits: [throw, die, exit, abort, wp_die]
guards:
  - {class: assertion, weight: 1, asserts: condition, match: [assert]}
  - {weight: 6, asserts: condition, match: [abort_unless]}
  - class: authorization
    weight: 8
    match: [current_user_can(, wp_verify_nonce(, check_admin_referer(, check_ajax_referer(, denyAccessUnlessGranted(, isGranted(]
  - class: crypto
    weight: 8
    match: [hash_equals(, password_verify(, CURLOPT_SSL_VERIFYPEER, CURLOPT_SSL_VERIFYHOST]
  - class: escaping
    weight: 7
    match: [
      htmlspecialchars(, htmlentities(, escapeshellarg(, escapeshellcmd(, mysqli_real_escape_string(, esc_html(,
      esc_attr(, esc_url(, esc_sql(, wp_kses(, strip_tags(]
  - class: validation
    weight: 4
    match: [filter_var(, filter_input(, intval(, absint(]
  - class: path
    weight: 5
    match: [realpath(, basename(]
