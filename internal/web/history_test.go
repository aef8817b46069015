package web_test

import (
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/cases"
)

// commit makes the workspace a repository, if it is none, and commits a file.
func (s *site) commit(subject, name, content string) {
	s.t.Helper()
	s.check(os.WriteFile(filepath.Join(s.dir, name), []byte(content), 0o600))
	for _, args := range [][]string{{"init", "-q"}, {"add", "--", name}, {"commit", "-qm", subject}} {
		git := exec.CommandContext(s.t.Context(), "git", append([]string{"-c", "user.name=maintainer", "-c", "user.email=maintainer@example.org"}, args...)...)
		git.Dir, git.Env = s.dir, []string{"PATH=" + s.env["PATH"], "HOME=" + s.env["HOME"], "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := git.CombinedOutput(); err != nil {
			s.t.Fatalf("git %s: %v\n%s", args[0], err, out)
		}
	}
}

// addHistory commits a flaw, its fix under a subject, and a change that undoes it.
func (s *site) addHistory(subject string) {
	const flawed = `int read_header(struct request *req, const char *in, size_t len)
{
	char *out = req->header_buffer + req->header_used;
	trace_event(req->connection, "header", len);
	memcpy(out, in, len);
	req->header_used += len;
	return parse_fields(req, out, len);
}
`
	s.commit("Add the header parser", "header.c", flawed)
	s.commit(subject, "header.c", strings.Replace(flawed, "\tmemcpy", "\tif (len > HEADER_MAX - req->header_used)\n\t\treturn -EINVAL;\n\tmemcpy", 1))
	s.commit("Tidy the parser", "header.c", flawed)
}

// addThreatModel saves a model with one attacker's goal.
func (s *site) addThreatModel(goal string) {
	s.check(os.Mkdir(filepath.Join(s.dir, "audit_1"), 0o700))
	s.check(os.WriteFile(filepath.Join(s.dir, "audit_1", "threat-model.md"), []byte(`# Threat Model

## 4. Attacker Goals to Test

| ID | Goal | Target asset | Enabled by | Maps to | Evidence |
|---|---|---|---|---|---|
| **AG-1** | `+goal+` | Process memory | A client sends a header (header.c:1) | CWE-787 | code only |

## 5. Notes & Unknowns

- Whether a proxy limits headers first is UNKNOWN.
`), 0o600))
}

func TestTheThreatModelIsShownToThoseWithTheGrant(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	granted, other := s.signIn(cases.Viewer, true), s.signIn(cases.Admin, false)
	granted.get("/history").want(http.StatusOK, "drafts one")
	granted.get("/history/threat-model.md").want(http.StatusNotFound)
	s.addThreatModel(`Overrun header\_buffer`)
	granted.get("/history").want(http.StatusOK, "<td>AG-1</td><td>Overrun header_buffer</td>", "is UNKNOWN")
	granted.get("/history/threat-model.md").want(http.StatusOK, "**AG-1**")
	other.get("/history").want(http.StatusOK).lacks("AG-1")
	other.get("/history/threat-model.md").want(http.StatusForbidden)
}

// studied returns the history page once nothing on it is pending. Each request
// waits a little for that by itself.
func (v *visitor) studied() reply {
	for {
		if got := v.get("/history"); got.header.Get("Refresh") == "" {
			return got
		}
	}
}

func TestHistoryFollowsTheRepository(t *testing.T) {
	t.Parallel()
	s := newSite(t, sampleSettings, nil)
	granted := s.signIn(cases.Viewer, true)
	granted.get("/history").want(http.StatusOK, "no history to read")

	s.addHistory("Fix a buffer overflow in the header parser")
	page := granted.studied().want(http.StatusOK, "of 3 commits", "1 missing", "undone", "HEADER_MAX").body
	if strings.LastIndex(page, "Fix a buffer overflow") > strings.Index(page, "Add the header parser") {
		t.Error("the fix does not lead the ranking")
	}
	s.signIn(cases.Admin, false).studied().want(http.StatusOK, "confidential").lacks("header.c")

	s.commit("Describe the limits", "README", "A header has at most 8 KiB.\n")
	granted.studied().want(http.StatusOK, "of 4 commits")
}

func TestHistoryChecksTheConfiguredParent(t *testing.T) {
	t.Parallel()
	parent := newSite(t, sampleSettings, nil)
	parent.addHistory("Fix a buffer overflow in the header parser")
	copied, err := os.ReadFile(filepath.Join(parent.dir, "header.c"))
	parent.check(err)

	s := newSite(t, "history: {parent: '"+parent.dir+"'}", nil)
	s.commit("Copy the parser", "header.c", string(copied))
	s.signIn(cases.Viewer, true).studied().want(http.StatusOK, "those of the parent", "1 unsure", "the parent too has the old form")
}
