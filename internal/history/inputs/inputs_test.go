package inputs_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/history/inputs"
	"docket/internal/testkit"
)

const record = `{"schema": "auditor-incidents/1", "ruled_out": ["PERSONAL"], "incidents": [
  {"id": "INC-1.1", "verdict": "suspected", "outcome": "failed", "root_cause_class": {"by": "PERSONAL"},
   "attacker": "PERSONAL", "poc": {"tier": 2, "log": "PERSONAL"},
   "vuln": {"file": "lib.rs", "line": 7, "kv": ["KV-1", {"a": "PERSONAL"}, 3], "wallet": "PERSONAL"}},
  {"id": "INC-1.2", "vuln": "PERSONAL", "poc": ["PERSONAL"]}, "PERSONAL"]}`

func newReader(t *testing.T, files map[string]string) inputs.Reader {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	for name, content := range files {
		path := filepath.Join(dir, name)
		must(t, errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o700)))
	}
	return inputs.Reader{Dir: dir, Target: dir}
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantStatus(t *testing.T, in inputs.Input, prefix string, stored bool) {
	t.Helper()
	if !strings.HasPrefix(in.Status, prefix) || (in.StoredAs != "") != stored {
		t.Errorf("%s: status %q, stored as %q; want %q, stored %t", in.Source, in.Status, in.StoredAs, prefix, stored)
	}
}

func TestFormats(t *testing.T) {
	for _, test := range []struct {
		name, content  string
		format         inputs.Format
		status, stored string
	}{
		{"ids.lst", "CVE-2020-1234\n", inputs.Text, "copied", "inputs/v1-ids.lst"},
		{"My Report.MD", "# x\n", inputs.Markdown, "copied", "inputs/v1-My_Report.MD"},
		{"l.csv", "id,title\n", inputs.CSV, "copied (list)", "inputs/v1-l.csv"},
		{"l.json", "\ufeff[1]", inputs.JSON, "copied (list)", "inputs/v1-l.json"},
		{"l.json", "[1,\n2,]", inputs.JSON, "not copied: not valid JSON: line 2: ", ""},
		{"l.json", `{"schema": "auditor-incidents/2"}`, inputs.JSON, "skipped", ""},
		{"Incident-7.json", `{"attacker": 1}`, inputs.JSON, "not copied", ""},
		{"l.json", `{"incidents": []}`, inputs.JSON, "not copied", ""},
		{"l.json", `{"schema": "auditor-incidents/1", "incidents": {}}`, inputs.Incidents, "malformed", "inputs/v1-l.json"},
		{"renamed.txt", record, inputs.Incidents, "allowlisted", "inputs/v1-renamed.txt"},
		{"r.docx", "PK", inputs.Unknown, "unsupported format", ""},
		{"r.bin", "%PDF-1.4", inputs.PDF, "not converted: pdftotext is not installed", ""},
	} {
		in := newReader(t, map[string]string{test.name: test.content}).Read(t.Context(), []string{test.name}, nil)[0]
		wantStatus(t, in, test.status, test.stored != "")
		if sum := fmt.Sprintf("%x", sha256.Sum256([]byte(test.content))); in.Format != test.format || in.StoredAs != test.stored || in.SHA256 != sum {
			t.Errorf("%s: got %+v", test.name, in)
		}
	}
}

func TestIncidentKeepsAllowedFieldsOnly(t *testing.T) {
	long := strings.Replace(record, "lib.rs", strings.Repeat("x", 600), 1)
	in := newReader(t, map[string]string{"incident_1/INCIDENTS.json": long}).Read(t.Context(), nil, nil)[0]
	extract := strings.Join(strings.Fields(string(in.Content)), "")
	for _, want := range []string{`"id":"INC-1.1"`, `"INC-1.2"`, `"line":7`, `"kv":["KV-1"]`, `"root_cause_class":null`, `"tier":2`, `"` + strings.Repeat("x", 500) + `"`} {
		if !strings.Contains(extract, want) {
			t.Errorf("the extract lacks %s:\n%s", want, in.Content)
		}
	}
	if strings.Contains(extract, "PERSONAL") || in.StoredAs != "inputs/incident1-INCIDENTS.json" {
		t.Errorf("stored as %s:\n%s", in.StoredAs, in.Content)
	}
}

func TestSkipsLinksAndTrackedIncidents(t *testing.T) {
	outside := newReader(t, map[string]string{"a.md": "secret", "INCIDENTS.json": record}).Dir
	r := newReader(t, map[string]string{"incident_2/INCIDENTS.json": record})
	for link, to := range map[string]string{"a.md": outside + "/a.md", "docs": outside, "incident_1": outside} {
		must(t, os.Symlink(to, filepath.Join(r.Dir, link)))
	}
	git := exec.CommandContext(t.Context(), "sh", "-c", "git init -q && git add incident_2")
	git.Dir = r.Dir
	must(t, git.Run())

	read := r.Read(t.Context(), []string{"a.md", "docs/a.md", "absent.md", "incident_2"}, []inputs.TreeFile{{Path: "audit.md", Link: true}})
	for i, want := range []string{"skipped: symbolic", "skipped: symbolic", "missing", "missing", "skipped: symbolic", "skipped: tracked", "skipped: symbolic"} {
		wantStatus(t, read[i], want, false)
	}
}

func TestDownload(t *testing.T) {
	var requests []string
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		requests = append(requests, r.URL.Path+r.Referer())
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/list?sig=SECRET", http.StatusFound)
		case "/plain":
			http.Redirect(w, r, "http://"+r.Host+"/list", http.StatusFound)
		case "/list":
			fmt.Fprintln(w, "CVE-2020-1234")
		default:
			http.NotFound(w, r)
		}
	}))
	defer server.Close()
	r := newReader(t, nil)
	r.HTTP = server.Client()
	get := func(path string) inputs.Input {
		in := r.Read(t.Context(), []string{strings.Replace(server.URL, "//", "//u:SECRET@", 1) + path + "?t=SECRET"}, nil)[0]
		if strings.Contains(fmt.Sprint(in), "SECRET") {
			t.Errorf("a credential is kept: %+v", in)
		}
		return in
	}
	if in := get("/moved"); string(in.Content) != "CVE-2020-1234\n" || len(in.Contacted) != 2 {
		t.Errorf("got %+v", in)
	}
	wantStatus(t, get("/plain"), "fetch failed: redirected away from https", false)
	wantStatus(t, get("/gone"), "fetch failed: HTTP status 404", false)
	r.Offline = true
	wantStatus(t, get("/list"), "recorded, not fetched (offline)", false)
	if got := strings.Join(requests, " "); got != "/moved /list /plain /gone" {
		t.Errorf("requests: %s", got)
	}
}

func TestCheckSource(t *testing.T) {
	for source, ok := range map[string]bool{
		"a/b.md": true, "./a:b.md": true, "HTTPS://h.test/a": true, "https://": false,
		"http://h.test/a": false, "file:///a": false, "git@h.test:a/b": false, "ext::sh": false,
	} {
		if err := inputs.CheckSource(source); (err == nil) != ok {
			t.Errorf("CheckSource(%q) = %v", source, err)
		}
	}
}

func TestPDF(t *testing.T) {
	if _, err := exec.LookPath("pdftotext"); err != nil {
		t.Skip(err)
	}
	const pdf = `%PDF-1.1
1 0 obj <</Type/Catalog/Pages 2 0 R>> endobj
2 0 obj <</Type/Pages/Kids[3 0 R]/Count 1>> endobj
3 0 obj <</Type/Page/Parent 2 0 R/MediaBox[0 0 300 99]/Contents 4 0 R
/Resources<</Font<</F<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>>>>>>> endobj
4 0 obj <</Length 43>> stream
BT /F 9 Tf 9 50 Td (Missing signer) Tj ET
endstream endobj
trailer <</Root 1 0 R>>
%%EOF`
	r := newReader(t, map[string]string{"a.pdf": pdf, "cut.pdf": pdf[:20], ".git/HEAD": "", "bin/pdftotext": "#!/bin/sh\necho planted\n"})
	r.Path = filepath.Join(r.Target, "bin") + string(filepath.ListSeparator) + os.Getenv("PATH")
	read := r.Read(t.Context(), []string{"a.pdf", "cut.pdf"}, nil)
	if in := read[0]; in.StoredAs != "inputs/v1-a.pdf.txt" || !strings.Contains(string(in.Content), "Missing signer") {
		t.Errorf("%s: %q", in.Status, in.Content)
	}
	wantStatus(t, read[1], "not converted: pdftotext failed", false)
}

func TestADownloadPastALimitIsRefusedUnderACap(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		for _, tt := range []struct {
			want   string
			waited time.Duration
			answer http.HandlerFunc
		}{
			{"larger than the limit of 50 MiB", 0, func(w http.ResponseWriter, _ *http.Request) {
				for piece, err := make([]byte, 1<<20), error(nil); err == nil; {
					_, err = w.Write(piece)
				}
			}},
			{"more than 5 redirects", 0, func(w http.ResponseWriter, r *http.Request) { http.Redirect(w, r, "/again", http.StatusFound) }},
			{"", time.Minute, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }},
		} {
			synctest.Test(t, func(t *testing.T) {
				r, began := newReader(t, nil), time.Now()
				r.HTTP = testkit.ClientOf(t, tt.answer)
				wantStatus(t, r.Read(t.Context(), []string{"https://reports.test/list.txt"}, nil)[0], "fetch failed: "+tt.want, false)
				if waited := time.Since(began); waited != tt.waited {
					t.Errorf("failed after %v, want %v", waited, tt.waited)
				}
			})
		}
	})
}
