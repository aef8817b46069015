package claim_test

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/gitstore"
	"docket/internal/gitstore/gittest"
)

const invented = `int relay_parse_header(char *user_input) {
  char local_buffer[64];
  strcpy(local_buffer, user_input);
  return handle_request(local_buffer);
}`

// registers is output that a reporter pastes below real code.
var registers = numbered("\nregister_%d = 0x7ffff1f7ba00;", 30)

func TestVerdicts(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for want, tests := range map[cases.ClaimStatus][]struct{ text, claim string }{
		cases.ClaimConfirmed: {
			{"See lib/parse.c.", "lib/parse.c"},
			{"See \x1b[1mlib/parse.c\x1b[0m:6", "lib/parse.c:6"},
			{"`relay_parse_header()` in `lib/parse.c` (line 6) overflows.", "relay_parse_header() in lib/parse.c:6"},
			{"**File:** `parse.c`\n\n**Function:** `relay_parse_end`\n\n**Line:** 313", "relay_parse_end() in parse.c:313"},
			{"It is on line 6 of lib/parse.c", "lib/parse.c:6"},
			{"https://forge.example/acme/relay/blob/relay-2_1_0/lib/parse.c#L5-L7", "lib/parse.c:5-7"},
			{`relay\_parse\_header() calls sprintf() here`, "calls sprintf"},
			{"Steps:\n1. relay -v --max-size 1 https://a.test", "--max-size"},
			{"Run `relay -v`.", "-v"},
			{"| File | lib/parse.c |\n| Function | relay_parse_end |\n| Line | 313 |", "relay_parse_end() in lib/parse.c:313"},
			{"## Affected file\n`parse.c`\n\n## Affected function\n\n`relay_parse_end()`", "relay_parse_end() in parse.c"},
			{fenced("lib/parse.c:6:  memcpy(frame->name, input + 1, name_length);"), "memcpy"},
			{fenced("// lib/parse.c, line 60\nmemcpy(frame->name, input + 1, name_length);"), "memcpy"},
			{"lib/parse.c:313 comes after this:" + fenced("memcpy(frame->name, input + 1, name_length);"), "memcpy"},
			{"Set RELAYOPT_TIMEOUT.", "RELAYOPT_TIMEOUT"},
			{"Run `relay --no-verbose`.", "--no-verbose"},
			{"Versions 2.0.0 through 2.1.0.", "2.0.0 to 2.1.0"},
			{"Since commit " + p.flawed[:12], p.flawed[:12]},
			{"    #1 0x51 in relay_parse_header.isra.0 /src/relay-2.1.0/lib/parse.c:6:3", "relay_parse_header"},
			{"==7==    by 0x4C2: relay_parse_header (parse.c:6)", "relay_parse_header"},
			{`See lib\parse.c:6`, "lib/parse.c:6"},
			{fenced("5:  size_t name_length=input[0]; // no check\n6:  memcpy(frame->name,\n    input + 1, name_length);"), "size_t name_length"},
			{"Here:\n\n  size_t name_length = input[0];\n  memcpy(frame->name, input + 1, name_length);\n", "size_t name_length"},
		},
		cases.ClaimMoved: {
			{"#0 0x51 in relay_serve_one lib/parse.c:6", "relay_serve_one"},
			{"`relay_parse_header()` in lib/header.c", "lib/header.c"},
			{"`relay_parse_header()` at lib/parse.c:60", "lib/parse.c:60"},
			{"`relay_session_reset()` in lib/session.c", "relay_session_reset"},
			{"`relay_legacy_init()` is wrong.", "relay_legacy_init"},
			{"`relay_quic_open()` in lib/quic.c", "relay_quic_open"},
			{"See src/parse.c", "src/parse.c"},
			{"#0 0x51 in relay_parse_end lib/parse.c:31\n3", "relay_parse_end"},
			{"`relay_hook_start()` in lib/hooks.c", "relay_hook_start"},
			{"Set RELAYOPT_MAXSIZE.", "RELAYOPT_MAXSIZE"},
			{"Since relay 1.0.0.\n\n`relay_session_open()` calls strcpy().", "calls strcpy"},
		},
		cases.ClaimContradicted: {
			{"The function `relay_decode_body()` overflows.", "relay_decode_body"},
			{"A use after free of a fixed-size buffer in `decode_body()` in lib/parse.c.", "decode_body"},
			{"`relay_session_open()` in lib/parse.c", "relay_session_open"},
			{"See lib/body_decoder.c.", "lib/body_decoder.c"},
			{"See lib/parse.c:900.", "lib/parse.c:900"},
			{"`relay_parse_header()` at lib/parse.c:200", "lib/parse.c:200"},
			{"#0 0x51 in relay_session_open lib/parse.c:6", "relay_session_open"},
			{"`relay_parse_header()` uses strcat().", "calls strcat"},
			{"`relay_session_open()` calls strcpy().", "calls strcpy"},
			{"Vulnerable code:" + fenced(invented), "int relay_parse_header"},
			{"A flaw in `relay_decode_body()` lets one run code such as a custom payload.", "relay_decode_body"},
			{"In lib/parse.c, when a peer is slow, the `read_body_part()` function overflows.", "read_body_part"},
			{"`relay_parse_end()` overflows because of its use of strcpy.", "calls strcpy"},
			{"**File:** lib/parse.c\n**Function:** `relay_parse_header()`\n**Affected lines:** 200-210", "lib/parse.c:200"},
			{"See lib/parse.c.\n\nVulnerable code:" + fenced("void copy_label(char *from) {\n  char label[8];\n}"), "copy_label"},
			{"In lib/parse.c:" + fenced("size_t name_length = input[0];\nstrcpy(frame->name, input);\nreturn SSL_pending(frame->tls);"), "size_t name_length"},
			{"The PoC shows a crash at lib/parse.c:900, which should be fixed.", "lib/parse.c:900"},
			{"Set RELAYOPT_UNSAFE_MODE.", "RELAYOPT_UNSAFE_MODE"},
			{"Set RELAY_MODE_UNSAFE.", "RELAY_MODE_UNSAFE"},
			{"The RELAY_MAX_RATIO limit defined in include/relay.h is ignored.", "RELAY_MAX_RATIO"},
			{"`queueDrainAll()` overflows.", "queueDrainAll"},
			{"See lib/parse.c.\n\nAffected function: `decode_chunk`", "decode_chunk"},
			{"`decode_body()` in lib/getters.c", "decode_body"},
			{"See codec-dns.c.", "codec-dns.c"},
			{"#0 0x51 in decode_chunk parse.c:6\n#1 0x52 in relay_parse_end parse.c:313", "decode_chunk"},
			{"The flaw is in lib/parse.c.\n\nThe name is copied with strcpy, with no check.", "strcpy"},
			{"File: lib/parse.c\n\n## Line\n`strcat(frame->name, input);`", "strcat"},
			{fenced("lib/parse.c:6:  strcpy(frame->name, input);"), "strcpy"},
			{fenced("// lib/parse.c, line 250\nmemcpy(frame->name, input + 1, name_length);"), `"// lib/parse.c`},
			{"In lib/parse.c:" + fenced("sprintf(frame->host, format, peer);"), "sprintf(frame"},
			{"Vulnerable code, simplified:" + fenced(invented), "int relay_parse_header"},
			{"See lib/parse.c.\n\n## Vulnerable code\nFor example, a peer sends a long name:" + fenced("strcpy(name, input);"), "strcpy"},
			{"## Steps to reproduce\n1. Open lib/parse.c and find:" + fenced("strcpy(name, input);"), "strcpy"},
			{"In lib/parse.c:" + fenced("int relay_parse_end(struct frame *frame) {\n  sprintf(label, text);\n}"), "int relay_parse_end"},
			{"In lib/parse.c:" + fenced("int relay_parse_end(struct frame *frame) {\n  total = width * height;\n  return allocate(total);\n}"), "int relay_parse_end"},
			{fenced("$ relay --max-size 1 \\\n  --skip-checks"), "--skip-checks"},
			{"Run `relay --frobnicate`.", "--frobnicate"},
			{"It is in relay 2.9.0.", "2.9.0"},
			{"Versions 2.1.0 through 2.0.0.", "2.1.0 to 2.0.0"},
			{"Seen at commit 0123abc4567.", "0123abc4567"},
		},
		cases.ClaimUncheckable: {
			{"`SSL_pending()` returns 0.", "SSL_pending"},
			{"`nghttp2_session_recv()` in lib/nghttp2_session.c:9000", "nghttp2_session_recv"},
			{"In libssh it is accepted.\n\nSee src/sftp.c:100.", "src/sftp.c"},
			{"#2 0x51 in frob_read /build/frob/src/parse.c:9000", "frob_read"},
			{"#3 0x51 in main /tmp/poc.c:9", "poc.c"},
			{"`relay_feed()` crashes." + fenced("void relay_feed(void) {\n}\nint main(void) { relay_feed(); }"), "relay_feed"},
			{"You should call `relay_check_bounds()` in lib/parse.c.", "relay_check_bounds"},
			{"## Remediation\n### First\nCall `relay_check_bounds()`.", "relay_check_bounds"},
			{"Suggested fix:\n\nExample:\n\nCall `relay_check_bounds()`.", "relay_check_bounds"},
			{"There is no call to `relay_check_bounds()` in lib/parse.c.", "relay_check_bounds"},
			{"`relay_get_port()` in lib/getters.c", "relay_get_port"},
			{"#1 0x51 in relay_hook_start /src/relay/lib/hooks.c:3", "relay_hook_start"},
			{"#1 0x51 in table_grow_id /src/relay/lib/hooks.c:2", "table_grow_id"},
			{"It is in relay-gui, at commit 0123abc4567.", "0123abc4567"},
			{"See window/tray.cpp, at commit 0123abc4567.", "0123abc4567"},
			{"In lib/parse.c:" + fenced(strings.Join(strings.Split(parser, "\n")[2:10], "\n")+registers), "int relay_parse_header"},
			{"See lib/config.h:40.", "lib/config.h"},
			{"`relay_parse_headers()` overflows.", "relay_parse_headers"},
			{"`relay_parse_end()` calls `relay_session_open()`.", "calls relay_session_open"},
			{"#3 0x51 in relay_on_data /src/relay/lib/client.c:9", "relay_on_data"},
			{"#3 0x51 in relay_write /src/php/ext/relay/parse.c:900", "relay_write"},
			{"#3 0x51 in _gnutls_hash_init ../lib/parse.c:90", "_gnutls_hash_init"},
			{"==7==    by 0x4C2: relay_session_open.lto_priv.0 (parse.c:6)", "relay_session_open"},
			{"It is in git's `relay_trace()` in parse.c.", "relay_trace"},
			{"Start lib/mock_server.c first.", "mock_server.c"},
			{"`relay_read_flags()` in lib/serve.c", "relay_read_flags"},
			{"From PHP it is the same.\n\n`relay_get_content()` returns it.", "relay_get_content"},
			{"wget has the --trust-server-names option.", "--trust-server-names"},
			{"It would be good to have `relay --strict-mode`.", "--strict-mode"},
			{"`relay_parse_end()` calls strcpy() indirectly.", "calls strcpy"},
			{"Send User-Agent: relay/2.9.0", "2.9.0"},
			{"Going from 2.1.0 to 2.0.0 hides it.", "2.1.0 to 2.0.0"},
			{"Set RELAYOPT_TIME_OUTS.", "RELAYOPT_TIME_OUTS"},
			{"It is in relay 2.1.1-DEV.", "2.1.1"},
			{"In lib/parse.c:" + fenced("sprintf(label, format, flags);"), "sprintf(label"},
			{"In lib/parse.c:" + fenced("sprintf(dest, format, flags);"), "sprintf(dest"},
			{"When strcat is called with a long name, lib/parse.c overflows.", "strcat"},
			{"Set RELAY_BUILD_FOLDER.", "RELAY_BUILD_FOLDER"},
			{"It uses libqueue.\n\nSo.\n\n`queueDrainAll()` overflows.", "queueDrainAll"},
			{"The flaw is in lib/parse.c.\n\nThe label is copied with sprintf, with no check.", "sprintf"},
			{"The flaw is in `relay_serve_one()`.\n\nIts buffer overflows in sprintf.", "sprintf"},
			{"The flaw is in lib/parse.c.\n\nAn application then overflows its buffer with strcpy.", "strcpy"},
			{"See lib/parse.c and frob/copy.c.\n\nThe name is copied with strcpy.", "strcpy"},
			{"#0 0x51 in relay_parse_end lib/parse.c:313\n\nThe buffer overflows in strcpy.", "strcpy"},
		},
		"": {
			{"Built with OpenSSL 9.9.9 for 127.0.0.1.", "9.9.9"},
			{"Run `valgrind --leak-check=full`.", "--leak-check"},
			{"==7==    by 0x4C2: UnknownInlinedFun (parse.c:6)", "UnknownInlinedFun"},
			{fenced("$ relay -d 'a --boundary-line' 2>&1|grep --line-buffered a"), "--"},
			{"`relay_parse_end()` returns it to a caller that uses strcpy().", "calls strcpy"},
			{"In lib/parse.c:" + fenced("(gdb) p left_over\n$1 = 268435455;\n$2 = {left_over = 0};"), "gdb"},
			{"`relay_parse_end()` gives a string that a program using strcpy() overflows on.", "calls strcpy"},
			{"In lib/parse.c:" + fenced("  (gdb) p left_over\n  $1 = 268435455;\n  $2 = {left_over = 0};"), "gdb"},
			{"A fix:" + fenced(invented), "int relay_parse_header"},
			{"Simplified:" + fenced(invented), "int relay_parse_header"},
			{"The loop in lib/parse.c is equivalent to:" + fenced("strcpy(name, input);"), "strcpy"},
			{"From lib/parse.c, simplified:" + fenced("int relay_parse_end(void) {\n  total = width * height;\n  return allocate(total);\n}"), "int relay_parse_end"},
		},
	} {
		for _, test := range tests {
			for _, newline := range []string{"\n", "\r\n"} {
				brief := check(t, p.store, strings.ReplaceAll("Tested on relay 2.1.0.\n\n"+test.text, "\n", newline), claim.Options{ClaimsOnly: true})
				got, contradictions := statusOf(brief, test.claim), brief.Count(cases.ClaimContradicted)
				if got != want || want != cases.ClaimContradicted && contradictions > 0 {
					t.Errorf("%q: %q is %q, want %q\n%+v", test.text, test.claim, got, want, brief.Claims)
				}
			}
		}
	}
}

func TestChoiceOfRevision(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	for _, test := range []struct {
		text string
		opts claim.Options
		want string
	}{
		{"No version.", claim.Options{}, "relay-2_2_0"},
		{"No version.", claim.Options{Filed: year(2020).AddDate(0, 1, 0)}, "relay-2_0_0"},
		{"Version: 2.0.0. Fixed in 2.2.0.", claim.Options{}, "relay-2_0_0"},
		{"librelay/2.0.0 and relay 2.1.0", claim.Options{}, "relay-2_1_0"},
		{"zlib 2.0.0", claim.Options{}, "relay-2_2_0"},
		{"relay 2.1.0, at commit " + p.flawed, claim.Options{}, p.flawed[:10]},
		{"relay 2.1.0, introduced in commit " + p.flawed, claim.Options{}, "relay-2_1_0"},
		{"relay 2.1.0", claim.Options{Pin: "relay-1_0_0"}, "relay-1_0_0"},
	} {
		if got := check(t, p.store, test.text, test.opts).Revision.Name; got != test.want {
			t.Errorf("%q is checked at %s, want %s", test.text, got, test.want)
		}
	}
	if _, err := claim.Check(t.Context(), p.store, claim.Report{}, claim.Options{Pin: "nothing"}); !errors.Is(err, gitstore.ErrUnknownRevision) {
		t.Errorf("an unknown pin gives %v", err)
	}
}

func commitsOf(changes []cases.CodeChange) (ids []string) {
	for _, change := range changes {
		ids = append(ids, change.Commit)
	}
	return ids
}

func TestHistoryFollowsARename(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	const text = "relay 2.1.0 overflows at lib/parse.c:6."
	h := check(t, p.store, text, claim.Options{}).History[0]
	got := [][]string{{h.Function, h.Introduced.Commit}, h.Releases, commitsOf(h.EarlierFixes), commitsOf(h.LaterFixes)}
	want := [][]string{{"relay_parse_header", p.flawed}, {"relay-2_0_0", "relay-2_1_0", "relay-2_2_0"}, {p.earlierFix}, {p.laterFix}}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}

	quiet, _ := gitstore.ParseID(p.flawed)
	h = check(t, p.store, text, claim.Options{Fixes: []claim.Fix{{Commit: quiet, Reason: "mined"}}}).History[0]
	if !slices.Equal(commitsOf(h.EarlierFixes), []string{p.flawed}) {
		t.Errorf("with given fixes, the earlier ones are %+v", h.EarlierFixes)
	}
}

func TestScope(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	scope := check(t, p.store, "A debug build crashes at lib/parse.c:6.", claim.Options{}).Scope
	if scope.Policy == nil || scope.Policy.Heading != "Debug builds" || scope.Policy.Line != 7 || len(scope.Goals) != 1 || scope.Goals[0].ID != "AG-1" || scope.OnlyIn != nil {
		t.Errorf("scope = %+v", scope)
	}
	scope = check(t, p.store, "`echo_line()` in examples/echo.c lets one steal cookies.", claim.Options{}).Scope
	if scope.Policy != nil || len(scope.Goals) != 1 || scope.Goals[0].ID != "AG-2" || !slices.Equal(scope.OnlyIn, []string{"example"}) {
		t.Errorf("scope = %+v", scope)
	}
}

func TestGapsAndEvidence(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	text, earlier := "It is broken.\n\n## Steps to reproduce\n[add details for how we can reproduce it]\n\n## Impact\n", -1
	missing := []cases.Gap{cases.NoVersion, cases.NoReproducer, cases.NoImpact}
	for _, more := range []string{"", "## Where\nrelay 2.1.0", fenced("relay --max-size 0"), "An attacker can crash it."} {
		text += more + "\n\n"
		brief := check(t, p.store, text, claim.Options{})
		if !slices.Equal(brief.Missing, missing) || strings.Count(brief.Reply, "\n- ") != len(missing) || brief.Evidence <= earlier {
			t.Errorf("%q lacks %v, want %v; evidence %d after %d; reply %q", text, brief.Missing, missing, brief.Evidence, earlier, brief.Reply)
		}
		missing, earlier = missing[min(1, len(missing)):], brief.Evidence
	}
}

func TestCodeBetweenReleasesIsNotContradicted(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	p.AddAll(
		gittest.Commit{When: year(2023), Message: "Try", Files: gittest.Files{"lib/quic.c": "void relay_quic_open(char *a)\n{\n  strcpy(a, a);\n}\n"}},
		gittest.Commit{When: year(2023).AddDate(0, 1, 0), Message: "Go back", Files: gittest.Files{"lib/quic.c": "void relay_quic_open(void)\n{\n}\n"}},
	)
	brief := check(t, open(t, p.Dir), "`relay_quic_open()` calls strcpy().", claim.Options{})
	if statusOf(brief, "calls strcpy") != cases.ClaimMoved {
		t.Errorf("claims = %+v", brief.Claims)
	}
}

func TestFolderIsForeignOnlyByItsWholeName(t *testing.T) {
	t.Parallel()
	brief := check(t, newProject(t).store, "#0 0x51 in relay_parse_header /home/packages/lib/parse.c:6", claim.Options{})
	if statusOf(brief, "relay_parse_header") != cases.ClaimConfirmed {
		t.Errorf("claims = %+v", brief.Claims)
	}
}

func TestIndexOfAShallowCloneDoesNotGrow(t *testing.T) {
	t.Parallel()
	shallow := open(t, newProject(t).Clone("--depth=2", "--no-local").Dir)
	var (
		index claim.Index
		sizes []int
	)
	for range 2 {
		_, updateErr := index.Update(t.Context(), shallow)
		stored, err := index.MarshalBinary()
		if err := errors.Join(updateErr, err); err != nil {
			t.Fatal(err)
		}
		sizes = append(sizes, len(stored))
	}
	if sizes[0] != sizes[1] {
		t.Errorf("its sizes are %v", sizes)
	}
}

func TestShallowCloneContradictsNothing(t *testing.T) {
	t.Parallel()
	shallow := open(t, newProject(t).Clone("--depth=1", "--no-local").Dir)
	brief := check(t, shallow, "`relay_legacy_init()` in lib/legacy.c, and lib/parse.c:900", claim.Options{})
	if brief.Count(cases.ClaimUncheckable) != 2 || len(brief.Limits) != 1 {
		t.Errorf("brief = %+v", brief)
	}
}

func TestStoredIndexIsExtended(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	var first, loaded claim.Index
	if changed, err := first.Update(t.Context(), p.store); !changed || err != nil {
		t.Fatal(changed, err)
	}
	stored, err := first.MarshalBinary()
	if err := errors.Join(err, loaded.UnmarshalBinary(stored)); err != nil {
		t.Fatal(err)
	}
	if changed, err := loaded.Update(t.Context(), p.store); changed || err != nil {
		t.Errorf("with nothing new, Update = %v, %v", changed, err)
	}
	p.AddAll(
		gittest.Commit{Message: "Try", Files: gittest.Files{"lib/try.c": "void relay_short_lived(void);\n"}},
		gittest.Commit{Message: "Give up", Delete: []string{"lib/try.c"}},
	)
	brief := check(t, open(t, p.Dir), "`relay_short_lived()` and `relay_legacy_init()`", claim.Options{Index: &loaded})
	if brief.Count(cases.ClaimMoved) != 2 {
		t.Errorf("claims = %+v", brief.Claims)
	}
	stored[len(stored)/2] ^= 1
	if loaded.UnmarshalBinary(stored) == nil || loaded.UnmarshalBinary(nil) == nil {
		t.Error("a damaged index loads")
	}
}

func TestCancelledCheckGivesNoVerdicts(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if brief, err := claim.Check(ctx, newProject(t).store, claim.Report{Body: "lib/parse.c"}, claim.Options{}); brief != nil || !errors.Is(err, context.Canceled) {
		t.Errorf("Check = %v, %v", brief, err)
	}
}
