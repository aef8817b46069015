package scope

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-json-experiment/json"

	"docket/internal/testkit"
	"docket/internal/vuln"
)

func TestToolArguments(t *testing.T) {
	p := mustLoad(t, "tool-arguments")
	for _, tt := range []struct {
		shape     string
		candidate bool
		record    *vuln.Record
	}{
		{"command-injection", true, record("A gateway previews an MCP server by spawning the command and args in the request.")},
		{"command-injection", true, record("POST /api/servers has no authorization check, and starts any stdio command that a user names as an MCP server.", 862)},
		{"code-injection", true, record("The calculator tool hands its expression to eval.")},
		{"delimiter-breakout", true, record("A triple quote in the instructions ends the docstring of the generated file.", 94)},
		{"path-traversal", true, record("The export tool of an MCP server writes outside the workspace.")},
		{"ssrf-url", true, record("SSRF in Acme MCP.")},
		{"ssrf-url", true, record("The url argument of the fetch tool allows SSRF. This does not require DNS rebinding.", 918)},
		{"secret-interpolation", true, record("The host expands environment variables in a user-supplied MCP server URL.", 200)},
		{"metachar-mismatch", true, record("The agent's command parser misreads a token, so an unsafe call passes as safe.")},
		{"query-injection", true, record("Stacked statements get past the read-only mode of a database MCP server.")},
		{"code-injection", true, record("A caller escapes the sandbox of an MCP server. Deployments on stdio are harder to reach.")},
		{"ssrf-url", true, record("SSRF in the function get of the file internal/tools/web.go in Acme.")},
		{"ssrf-url", true, record("The SSRF filter of Acme misses addresses written in octal.")},
		{"command-injection", true, record("Command injection in printer-controller-mcp.")},
		{"command-injection", true, record("Command injection in the clone_repository tool.")},
		{"path-traversal", true, record("There is a path traversal in the notes tool.")},
		{"path-traversal", true, record("Link following in the copy step of an agent.")},
		{"command-injection", true, record("A crafted MCP server configuration leads to command injection.")},
		{"query-injection", true, record("A question makes the report chain run arbitrary SQL.")},
		{"unchecked-argument", true, record("The dial tool of an MCP server opens any caller-supplied URL.")},

		{"endpoint-authz", false, record("The MCP endpoint has no authentication. Servers that spawn a stdio command are not affected.")},
		{"endpoint-authz", false, record("An MCP route lacks authorization, so anyone can execute the tools.", 78, 862)},
		{"cross-tenant-authz", false, record("The get_invoice MCP tool returns the invoices of other customers.")},
		{"router-authz-logic", false, record("A key for one MCP server opens its whole group.", 863)},
		{"dns-rebinding-toctou", false, record("An MCP gateway allows SSRF through DNS rebinding.", 918)},
		{"cms-access-control", false, record("The Acme MCP plugin for WordPress lets subscribers edit posts.", 862)},
		{"on-disk-compromise", false, record("An editor starts the MCP servers declared in a repository, which runs commands.", 78)},
		{"hostile-server", false, record("Command injection in a client that connects to a malicious MCP server.", 78)},
		{"client-ui", false, record("Stored XSS in an MCP client leads to code execution.", 94)},
		{"web-route", false, record("Path traversal in POST /api/v1/files of an agent platform.", 22)},
		{"web-feature", false, record("Path traversal in the file server/api/images.py of an agent platform.", 22)},
		{"web-application", false, record("The dashboard of an MCP gateway allows SQL injection.", 89)},
		{"stored-input", false, record("The backup of an agent follows links, so an attacker who can plant a symlink reads other files.", 59)},
		{"client-side", false, record("Command injection in the OAuth sign-in of an MCP proxy.", 78)},
		{"build-pipeline", false, record("Prompt injection into .github/workflows/triage.yml runs commands.")},
		{"approval-gap", false, record("Scheduled runs of an agent skip the tool policy, and so run commands.")},
		{"signed-in-user", false, record("Code injection in the report designer lets an authenticated user take over the host.")},
		{"library-input", false, record("Template injection in an agent library when a stranger writes the prompt template.")},
		{"stored-input", false, record("An MCP generator allows code injection by a title that it copies from the specification.")},
		{"web-feature", false, record("SSRF in the webhook settings of an agent platform.", 918)},
		{"other", false, record("Path traversal in an FTP daemon.", 22)},
	} {
		if v := p.Judge(tt.record); v.Shape != tt.shape || v.Candidate != tt.candidate {
			t.Errorf("%q: got %+v, want %s", tt.record.Description, v, tt.shape)
		}
	}
}

func TestProjectNamesEveryWeakness(t *testing.T) {
	p := mustLoad(t, "project")
	for shape, r := range map[string]*vuln.Record{
		"memory-corruption":    record("A buffer overflow allows a denial of service or arbitrary code execution."),
		"denial-of-service":    record("The parser panics on empty input."),
		"query-injection":      record("SQL injection in the search page."),
		"cross-site-scripting": record("A flaw in the search page.", 79),
		"authorization":        record("Missing authorization in the export. The SQL injection filter is not affected."),
		"other-weakness":       record("An unspecified flaw."),
	} {
		if v := p.Judge(r); v.Shape != shape || !v.Candidate || v.Advice != "" {
			t.Errorf("%q: got %+v, want a candidate of shape %s", r.Description, v, shape)
		}
	}
}

func TestToolArgumentsOnRealRulings(t *testing.T) {
	data, err := os.ReadFile(testkit.SharedData(t, "feeds/scope-labels.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	records := map[string]*vuln.Record{}
	for line := range bytes.Lines(data) {
		var r vuln.Record
		if err := json.Unmarshal(line, &r); err != nil {
			t.Fatal(err)
		}
		records[r.ID] = &r
	}
	p := mustLoad(t, "tool-arguments")
	for id, want := range map[string]bool{
		// Authorization and rebinding.
		"CVE-2026-85178": false, "CVE-2026-18905": false, "CVE-2026-77822": false,
		"CVE-2026-84779": false, "CVE-2026-79746": false, "CVE-2026-79744": false,
		// A primitive behind missing authorization.
		"CVE-2026-79748": true,
		// A sink in a "not affected" sentence, and one beside a mitigation.
		"CVE-2026-59971": false, "CVE-2026-53710": true,
		// The in-scope shapes.
		"CVE-2026-42271": true, "CVE-2025-59528": true, "CVE-2026-11393": true, "CVE-2025-68143": true,
		"CVE-2026-27825": true, "CVE-2026-26118": true, "CVE-2026-32625": true, "CVE-2026-19591": true,
	} {
		if v := p.Judge(records[id]); v.Candidate != want {
			t.Errorf("%s: got %+v, want candidate %t", id, v, want)
		}
	}
	if p.Judge(records["CVE-2026-79748"]).Advice == "" {
		t.Error("no regression test is suggested for a record with both shapes")
	}
}

// BenchmarkNVD takes one pass over the descriptions of the NVD bulk files.
func BenchmarkNVD(b *testing.B) {
	records, size := readNVDDescriptions(b)
	run := func(name string, visit func(*vuln.Record)) {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(size)
			for b.Loop() {
				for _, r := range records {
					visit(r)
				}
			}
		})
	}
	for _, name := range Builtins() {
		p := mustLoad(b, name)
		run(name, func(r *vuln.Record) { p.Judge(r) })
	}
	keywords := NewKeywords([]string{"openssl", "golang.org/x/net", "model context protocol", "sqlite", "libxml2"})
	run("keywords", func(r *vuln.Record) { keywords.Match(r) })
}

func readNVDDescriptions(b *testing.B) (records []*vuln.Record, size int64) {
	paths, _ := filepath.Glob(filepath.Join(testkit.SharedData(b, "feeds/nvd"), "nvdcve-*.json.gz"))
	for _, path := range paths {
		packed, err := os.ReadFile(path)
		if err != nil {
			b.Fatal(err)
		}
		unpacked, err := gzip.NewReader(bytes.NewReader(packed))
		if err != nil {
			b.Fatal(err)
		}
		var feed struct {
			Vulnerabilities []struct {
				CVE struct{ Descriptions []struct{ Value string } }
			}
		}
		if err := json.UnmarshalRead(unpacked, &feed, json.MatchCaseInsensitiveNames(true)); err != nil {
			b.Fatal(err)
		}
		for _, v := range feed.Vulnerabilities {
			records = append(records, record(v.CVE.Descriptions[0].Value))
			size += int64(len(v.CVE.Descriptions[0].Value))
		}
	}
	return records, size
}
