languages: [python]
exits: [raise, abort, exit]
guards:
  - {weight: 2, asserts: condition, match: [assert]}
  - class: authorization
    weight: 8
    match: [login_required, permission_required, staff_member_required, user_passes_test, csrf_protect, "permission_classes ="]
  - class: crypto
    weight: 8
    match: [CERT_REQUIRED, "check_hostname =", "verify=True"]
  - class: validation
    weight: 7
    match: [safe_load(, SafeLoader, literal_eval(, "resolve_entities=", "weights_only=", "allow_pickle="]
  - class: path
    weight: 7
    match: [secure_filename(, safe_join(, is_relative_to(, commonpath(]
  - class: escaping
    weight: 6
    match: ["shlex.quote(", "html.escape(", "bleach.clean(", format_html(, conditional_escape(, "autoescape="]
