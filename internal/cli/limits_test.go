package cli_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"docket/internal/gitstore/gittest"
)

// capped runs a command with at most 400 MiB of memory and 20 seconds of CPU,
// which unlike wall time does not depend on what else the machine does.
func (o *office) capped(args ...string) (status int, printed string) {
	o.t.Helper()
	docket := o.command(args...)
	cmd := exec.CommandContext(o.t.Context(), "sh", append([]string{"-c", `ulimit -d 409600 && ulimit -t 20 && exec "$@"`, "sh"}, docket.Args...)...)
	cmd.Env = docket.Env
	out, _ := cmd.CombinedOutput() // the status says how it ended
	return cmd.ProcessState.ExitCode(), string(out)
}

// An excess writes a file that is past some limit.
type excess func(o *office, name string)

func spelled(parts ...string) excess {
	return func(o *office, name string) { o.write(name, strings.Join(parts, "")) }
}

// huge pads a file's start to 1 GiB, with a hole that takes no disk.
func huge(start string) excess {
	return func(o *office, name string) {
		if err := os.Truncate(o.write(name, start), 1<<30); err != nil {
			o.t.Fatal(err)
		}
	}
}

func padded(start string, mebibytes int, end string) excess {
	return func(o *office, name string) { o.write(name, start+strings.Repeat("a", mebibytes<<20)+end) }
}

func nested(start, end string) excess {
	return spelled(start, strings.Repeat("[", 100_000), strings.Repeat("]", 100_000), end)
}

// laughs is YAML whose aliases expand to a billion values.
func laughs() string {
	yaml := []byte("a0: &a0 [ha]\n")
	for i := range 9 {
		yaml = fmt.Appendf(yaml, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	return string(yaml)
}

// gzipBomb unpacks to 1 GiB of spaces.
func gzipBomb(o *office, name string) {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	fillWithSpaces(o.t, w, 16)
	o.write(name, strings.Repeat(member.String(), 64))
}

// zipBomb lists the same packed spaces under many names.
func zipBomb(o *office, name string) {
	var one, many bytes.Buffer
	w := zip.NewWriter(&one)
	entry, err := w.Create("record.json")
	if err != nil {
		o.t.Fatal(err)
	}
	fillWithSpaces(o.t, struct {
		io.Writer
		io.Closer
	}{entry, w}, 16)
	r, err := zip.NewReader(bytes.NewReader(one.Bytes()), int64(one.Len()))
	if err != nil {
		o.t.Fatal(err)
	}
	w = zip.NewWriter(&many)
	for i := range 64 {
		r.File[0].Name = fmt.Sprint(i, ".json")
		if err := w.Copy(r.File[0]); err != nil {
			o.t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		o.t.Fatal(err)
	}
	o.write(name, many.String())
}

func fillWithSpaces(t *testing.T, w io.WriteCloser, mebibytes int) {
	t.Helper()
	if _, err := w.Write(bytes.Repeat([]byte(" "), mebibytes<<20)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}

func TestInputPastALimitIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the cap on memory")
	}
	const (
		sarif   = `{"version":"2.1.0","runs":[{"tool":{"driver":{"name":"scan"}},"results":[`
		record  = `{"id":"CVE-2099-1001","description":"`
		finding = "workspace/findings/one"
	)
	var manyKeys strings.Builder
	for i := range 2001 {
		fmt.Fprintf(&manyKeys, "key%d: 1\n", i)
	}
	for _, tt := range []struct {
		name, file    string
		content       excess
		command, want string
	}{
		{"huge settings", "docket.yml", huge("project: {}\n"), "run", "1 MiB"},
		{"deep settings", "docket.yml", nested("project: ", ""), "run", "64 levels"},
		{"aliases in settings", "docket.yml", spelled(laughs()), "run", "50000 values"},
		{"many keys in settings", "docket.yml", spelled(manyKeys.String()), "run", "2000 keys"},
		{"huge profile", "profile.yml", huge("name: x\n"), "scope feed.json --profile profile.yml", "1 MiB"},
		{"deep profile", "profile.yml", nested("name: ", ""), "scope feed.json --profile profile.yml", "64 levels"},
		{"aliases in a profile", "profile.yml", spelled(laughs()), "scope feed.json --profile profile.yml", "50000 values"},
		{"huge guard pack", "pack.yml", huge("name: x\n"), "fixes --pack pack.yml", "1 MiB"},
		{"aliases in a guard pack", "pack.yml", spelled(laughs()), "fixes --pack pack.yml", "50000 values"},

		{"gzip bomb", "feed.json.gz", gzipBomb, "scope feed.json.gz", "unpacks to far more"},
		{"zip bomb", "feed.zip", zipBomb, "scope feed.zip", "unpacks to far more"},
		{"huge record", "feed.json", padded(record, 17, `"}`), "scope feed.json", "16 MiB"},
		{"endless record", "feed.json", huge(record), "scope feed.json", "16 MiB"},
		{"deep record", "feed.json", nested(record+`","x":`, "}"), "scope feed.json", "64 levels"},
		{"crowded record", "feed.json", spelled(record, `","x":[`, strings.Repeat("[],", 200_000), "[]]}"), "scope feed.json", "200,000 objects"},
		{"long id", "feed.json", spelled(`{"description":"x","id":"`, strings.Repeat("A", 129), `"}`), "scope feed.json", "128 bytes"},

		{"huge SARIF", "scan.sarif", huge(sarif), "import scan.sarif", "512 MiB"},
		{"huge SARIF in a packet", "scan.sarif", huge(sarif), "packet scan.sarif", "512 MiB"},
		{"deep SARIF", "scan.sarif", nested(sarif, "]}]}"), "import scan.sarif", "depth"},
		{"huge finding", finding + ".json", huge(`{"id":"`), "import workspace", "16 MiB"},
		{"deep finding", finding + ".json", nested(`{"id":"one","title":"x","x":`, "}"), "import workspace", "depth"},
		{"aliases in a finding", finding + ".md", spelled("---\n", laughs(), "---\n# One\n"), "import workspace", "50000 values"},
		{"huge disclosure", "disclosures/one.md", huge("---\nrepo: acme/gateway\n---\n"), "disclosures", "1 MiB"},
		{"deep disclosure", "disclosures/one.md", nested("---\nrepo: ", "\n---\n"), "disclosures", "64 levels"},
		{"aliases in a disclosure", "disclosures/one.md", spelled("---\n", laughs(), "---\n"), "disclosures", "50000 values"},
		{"huge report", "report.md", huge("# A crash\n"), "import report.md", "32 MiB"},
		{"huge mail", "report.eml", huge("Subject: A crash\n\n"), "check report.eml", "32 MiB"},
		{"huge threat model", "model.md", huge("# Threat model\n"), "threat-model --check model.md", "8 MiB"},
		{"endless pending record", "pending.jsonl", huge(`{"event":"`), "import pending.jsonl", "8 MiB"},
		{"deep pending record", "pending.jsonl", nested(`{"assessment":{},"event":`, "}\n"), "import pending.jsonl", "pending.jsonl:1: skipped"},
	} {
		t.Run(tt.name, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, "project: {name: gateway}")
			o.write("feed.json", plainFeed(1))
			if strings.HasPrefix(tt.command, "fixes") || strings.HasPrefix(tt.command, "check") {
				repo := gittest.New(t)
				repo.Commit("Start", gittest.Files{"main.go": "package main\n"})
				o.dir = repo.Dir
			}
			tt.content(o, tt.file)
			status, printed := o.capped(strings.Fields(tt.command)...)
			if (status != 1 && status != 2) || !strings.Contains(printed, tt.want) || strings.Contains(printed, "goroutine ") || len(printed) > 16<<10 {
				t.Errorf("exit status %d, and %d bytes that should name %q:\n%.600s", status, len(printed), tt.want, printed)
			}
		})
	}
}

func TestServerRefusesWhatIsPastItsLimits(t *testing.T) {
	t.Parallel()
	o := newOffice(t, "intake: {repos: [acme/gateway]}\nwebhooks: {max_events_per_minute: 1}")
	hooked(o)
	n := o.serve()
	n.deliver("issues", "deep", `{"issue":{"x":`+strings.Repeat("[", 100_000)).want(t, 400)
	n.request(http.MethodGet, n.url+"/healthz", http.Header{"Padding": {strings.Repeat("a", 40<<10)}}, "").want(t, 431)

	// The refusal comes before the body, which is therefore never sent.
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, n.url+"/webhook", strings.NewReader(strings.Repeat(" ", 25<<20+1)))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Expect": {"100-continue"}, "X-Hub-Signature-256": {"sha256=" + strings.Repeat("0", 64)}}
	reply, err := (&http.Transport{ExpectContinueTimeout: time.Minute, DisableKeepAlives: true}).RoundTrip(request)
	if err != nil {
		t.Fatal(err)
	}
	defer reply.Body.Close()
	if reply.StatusCode != http.StatusRequestEntityTooLarge {
		t.Errorf("a body over 25 MiB is answered %s", reply.Status)
	}

	n.open(1).want(t, 202)
	n.open(2).want(t, 429)
	n.stop()
}
