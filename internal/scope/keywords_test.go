package scope

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"docket/internal/cases"
	"docket/internal/vuln"
)

func TestKeywordsMatchWholeWords(t *testing.T) {
	for _, tt := range []struct{ keyword, text, match string }{
		{"mcp", "An MCP server", "MCP"},
		{"mcp", "in acme-mcp_server.py", "mcp"},
		{"mcp", "the MCP51 chipset, then (mcp)", "mcp"},
		{"mcp", "memcpy and MCP51", ""},
		{"model context protocol", "Model-Context\r\n Protocol", "Model-Context\r\n Protocol"},
		{"left-pad", "left\u00a0pad", "left pad"},
		{"café", "the cafe\u0301 server", "café"},
		{"left-pad", "leftpad", ""},
		{"@scope/pkg", "in `@scope/pkg` 1.0", "@scope/pkg"},
		{"@scope/pkg", "in @scope/pkgs", ""},
		{"golang.org/x/net", "in golang.org/x/net/http2.", "golang.org/x/net"},
		{"golang.org/x/net", "in golang.org/x/network", ""},
		{"c++", "a C++ library", "C++"},
		{"c++", "a C library, or abc++", ""},
		{"Éclair", "İİ ÉCLAIR", "ÉCLAIR"},
		{"微信", "在微信中", "微信"},
	} {
		reason, ok := NewKeywords([]string{tt.keyword}).Match(record(tt.text))
		if got := strings.Join(reason.Matches, ","); got != tt.match || ok != (tt.match != "") {
			t.Errorf("%q in %q matched %q (%t), want %q", tt.keyword, tt.text, got, ok, tt.match)
		}
	}
}

func TestKeywordsQuoteTheBestMention(t *testing.T) {
	keywords := NewKeywords([]string{"acme", "road runner"})
	for _, tt := range []struct {
		record vuln.Record
		quote  string
	}{
		{vuln.Record{Description: "Acme 1 is not affected. Acme 2 crashes. Upgrade."}, "Acme 2 crashes."},
		{vuln.Record{Description: "A crash. Acme is not affected."}, "Acme is not affected."},
		{vuln.Record{Summary: "Crash in Acme", Description: "It crashes."}, "Crash in Acme"},
		{vuln.Record{Description: "Acme 1 is not affected.", Products: []string{"x", "road_runner"}}, "road_runner"},
	} {
		if reason, ok := keywords.Match(&tt.record); !ok || reason.Quote != tt.quote || reason.Rule != "keyword" {
			t.Errorf("%+v: got %+v (%t), want the quote %q", tt.record, reason, ok, tt.quote)
		}
	}
}

func TestNoKeywordsMatchEverything(t *testing.T) {
	for _, keywords := range []Keywords{{}, NewKeywords(nil), NewKeywords([]string{" ", ""})} {
		if reason, ok := keywords.Match(record("anything")); !ok || !cmp.Equal(reason, cases.Reason{}) {
			t.Errorf("got %+v (%t), want a match with no reason", reason, ok)
		}
	}
}
