package scope

import (
	"testing"

	"docket/internal/vuln"
)

func TestExoneratedNeedsAPlainStatement(t *testing.T) {
	keywords := NewKeywords([]string{"gateway", "road runner"})
	for text, quote := range map[string]string{
		"The relay crashes. Gateway is not affected.":                   "Gateway is not affected",
		"The relay crashes, but the gateway isn't vulnerable to this.":  "but the gateway isn't vulnerable to this",
		"The relay crashes (Gateway is unaffected) on empty input.":     "Gateway is unaffected",
		"A crash. Proxy, Gateway and Console are not affected.":         "Proxy, Gateway and Console are not affected",
		"Neither Proxy nor `gateway` is affected; upgrade the relay.":   "Neither Proxy nor `gateway` is affected",
		"A crash in the relay. This issue does not affect Road-Runner.": "This issue does not affect Road-Runner",

		"Gateway 1.x allows a crash. Gateway 2.x is not affected.":    "",
		"Gateway is not affected. Road Runner crashes.":               "",
		"A crash. Gateway 2.x is not affected.":                       "",
		"A crash. Older versions of Gateway are not affected.":        "",
		"A crash. Gateway is not affected in the default set-up.":     "",
		"A crash. On Windows, Gateway is not affected.":               "",
		"A crash. Otherwise, Gateway is not affected.":                "",
		"A crash. Gateway is not affected unless debugging is on.":    "",
		"A crash. Gateway Cloud is not affected.":                     "",
		"A crash in Gateway does not affect the relay.":               "",
		"The relay is not affected by this flaw in Gateway.":          "",
		"A crash. Gateway has reduced exposure behind a firewall.":    "",
		"A crash in the relay. The proxy is not affected by the bug.": "",
	} {
		if reason, ok := keywords.Exonerated(record(text)); ok != (quote != "") || reason.Quote != quote {
			t.Errorf("%q: got %+v (%t), want the quote %q", text, reason, ok, quote)
		}
	}
}

func TestSummaryAndProductsAreNeverExonerated(t *testing.T) {
	const cleared = "Gateway is not affected."
	for _, r := range []vuln.Record{
		{Description: cleared, Summary: cleared},
		{Description: cleared, Products: []string{"acme:gateway"}},
	} {
		if reason, ok := NewKeywords([]string{"gateway"}).Exonerated(&r); ok {
			t.Errorf("%+v: got %+v, want it live", r, reason)
		}
	}
	if _, ok := (Keywords{}).Exonerated(record(cleared)); ok {
		t.Error("a record is exonerated with no keywords")
	}
}
