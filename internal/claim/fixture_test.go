package claim_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/gitstore"
	"docket/internal/gitstore/gittest"
)

// parser has relay_parse_header on lines 3 to 10, and relay_parse_end from line 311.
var parser = `#include "relay.h"

int relay_parse_header(struct frame *frame, const char *input, size_t size)
{
  size_t name_length = input[0];
  memcpy(frame->name, input + 1, name_length);
  frame->flags = read_flags(input + name_length);
  sprintf(frame->label, "%d", frame->flags);
  return SSL_pending(frame->tls);
}
` + strings.Repeat("\n", 300) + `int relay_parse_end(struct frame *frame)
{
  return frame->done;
}
`

const (
	policy = `# Security policy

Write to the security team, and give us ninety days.

## Debug builds

A crash in a debug build is not a vulnerability.

## Memory leaks

A small memory leak that cannot grow is a plain bug.
`
	threatModel = `## 3. Trust-Boundary Map
| # | Boundary crossing | Kind | @ | What crosses | Validated? |
|---|---|---|---|---|---|
| TB-1 | peer to parser | Input | lib/parse.c:5 | header | ✗ |

## 4. Attacker Goals to Test
| ID | Goal | Target asset | Enabled by | Maps to | Evidence |
|---|---|---|---|---|---|
| AG-1 | corrupt the server | process | TB-1 | | |
| AG-2 | steal session cookies | sessions | | | |

- AG-2: lib/session.c:1
`
)

// A project is a small C library with four releases and a later fix.
type project struct {
	*gittest.Repo
	store *gitstore.Repo
	// The commits that brought in the flaw, fixed an earlier one, and fixed this one.
	flawed, earlierFix, laterFix string
}

// numbered repeats a format for the numbers below n.
func numbered(format string, n int) string {
	var text strings.Builder
	for i := range n {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

func year(y int) time.Time { return time.Date(y, time.March, 1, 0, 0, 0, 0, time.UTC) }

func newProject(t *testing.T) *project {
	t.Helper()
	const copyName = "  memcpy(frame->name, input + 1, name_length);\n"
	first := strings.Replace(parser, "size_t name_length = input[0]", "int name_length = *input", 1)
	p := &project{Repo: gittest.New(t)}
	codecs := gittest.Files{}
	for name := range strings.FieldsSeq(numbered("lib/codec-%d.c ", 10)) {
		codecs[name] = "int codec;\n"
	}
	ids := p.AddAll(
		gittest.Commit{When: year(2010), Message: "Start", Files: gittest.Files{
			"lib/header.c":    strings.Replace(first, copyName, "\n", 1),
			"lib/legacy.c":    "void relay_legacy_init(void)\n{\n}\n",
			"lib/session.c":   "void relay_session_open(char *a)\n{\n  strcpy(a, a);\n}\n",
			"lib/config.h.in": "#undef HAVE_TLS\n",
			"lib/getters.c":   "#define GETTER(x) int relay_get_##x(void) { return x; }\nGETTER(port)\n",
			"lib/hooks.c":     "HOOK(init)\nTABLE(id, int)\nvoid relay_hook_start(void)\n{\n}\n",
			"include/relay.h": "#define RELAYOPT_TIMEOUT 1\n#define RELAYOPT_MAX_SIZE 2\n#define RELAYOPT_PROXY 3\n" + numbered("#define RELAY_MODE_%d\n", 5),
			"lib/queue.c":     numbered("void queueStep%d(void)\n{\n}\n", 5) + numbered("void relay_step%d(void)\n{\n}\n", 40),
			"src/tool_main.c": "char *options[] = {\"max-size\", \"verbose\"};\n",
			"src/tool_help.c": "char *help = \"-v, --verbose\";\n",
			"lib/serve.c":     "int read_flags(char *a)\n{\n}\nvoid relay_serve_one(void)\n{\n  relay_parse_end(relay_parse_header(0));\n}\n",
			"examples/echo.c": "void echo_line(void)\n{\n}\n",
			"SECURITY.md":     policy, "threat-model.md": threatModel,
		}},
		gittest.Commit{When: year(2011), Message: "Tidy", Delete: []string{"lib/legacy.c"}, Files: gittest.Files{
			"lib/session.c": "void relay_session_open(char *a)\n{\n  a[0] = 0;\n}\nvoid relay_session_reset(void)\n{\n}\n",
			"lib/hooks.c":   "HOOK(init)\nTABLE(id, int)\nHOOK(start)\n",
		}},
		gittest.Commit{When: year(2012), Message: "Add codecs", Files: codecs},
		gittest.Commit{When: year(2019), Message: "Keep the name", Files: gittest.Files{"lib/header.c": first}},
		gittest.Commit{When: year(2020), Message: "Read the length unsigned\n\nCVE-2020-1234", Files: gittest.Files{"lib/header.c": parser}},
		gittest.Commit{When: year(2021), Message: "Rename", Rename: map[string]string{"lib/header.c": "lib/parse.c"}, Files: gittest.Files{
			"lib/session.c": "void relay_session_open(char *a)\n{\n  a[0] = 0;\n}\n",
		}},
		gittest.Commit{When: year(2022), Message: "Check the length", Files: gittest.Files{
			"lib/parse.c": strings.Replace(parser, copyName, "  if(name_length >= size)\n    return -1;\n"+copyName, 1),
			"lib/quic.c":  "void relay_quic_open(void)\n{\n}\n",
		}},
	)
	for tag, i := range map[string]int{"relay-1_0_0": 0, "relay-2_0_0": 4, "relay-2_1_0": 5, "relay-2_2_0": 6} {
		p.Tag(tag, ids[i])
	}
	p.flawed, p.earlierFix, p.laterFix = ids[3], ids[4], ids[6]
	p.store = open(t, p.Dir)
	return p
}

func open(t *testing.T, dir string) *gitstore.Repo {
	t.Helper()
	repo, err := gitstore.Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { repo.Close() })
	return repo
}

func check(t *testing.T, repo *gitstore.Repo, text string, opts claim.Options) *cases.Brief {
	t.Helper()
	brief, err := claim.Check(t.Context(), repo, claim.Report{Body: text}, opts)
	if err != nil {
		t.Fatal(err)
	}
	return brief
}

// statusOf returns the verdict on the first claim that holds some words.
func statusOf(brief *cases.Brief, words string) cases.ClaimStatus {
	for _, c := range brief.Claims {
		if strings.Contains(c.Text, words) {
			return c.Status
		}
	}
	return ""
}

func fenced(code string) string { return "\n```\n" + code + "\n```\n" }
