package cli_test

import (
	"fmt"
	"testing"
	"time"

	"docket/internal/feed/feedtest"
)

func TestAFileAndAnOnlineFeedThatDisagreeSettleInOneRun(t *testing.T) {
	t.Parallel()
	const id = "CVE-2099-1"
	for feeds, want := range map[string]string{
		`local.json, nvd`: "as served", `nvd, local.json`: "as saved", `"nvd:modified", local.json`: "as saved",
	} {
		modified := time.Now().Add(-time.Hour).UTC().Truncate(time.Second)
		server := feedtest.Start(t, feedtest.Options{})
		server.PutCVEs(feedtest.CVE{ID: id, Description: "A flaw, as served.", Modified: modified})
		o := newOffice(t, fmt.Sprintf(`watch: {feeds: [%s], endpoints: {nvd: %[2]q, nvd_bulk: %[2]q}}`, feeds, server.URL))
		save := func(description string) {
			o.write("local.json", fmt.Sprintf(`{"vulnerabilities": [{"cve": {"id": %q, "lastModified": %q, "descriptions": [{"lang": "en", "value": %q}]}}]}`,
				id, modified.Format("2006-01-02T15:04:05.000"), description))
		}
		save("A flaw, as saved.")
		o.run(0, "run")
		o.run(0, "decide", id, "out", "we do not ship it")
		first := o.run(0, "show", id, "--json").stdout
		wantText(t, first, want)
		for _, args := range [][]string{{"run"}, {"run", "--since", modified.Add(-time.Hour).Format(time.RFC3339)}, {"run"}} {
			o.run(0, args...)
			if now := o.run(0, "show", id, "--json").stdout; now != first {
				t.Fatalf("with %s, %q changed the case to %s", feeds, args, now)
			}
		}
		for _, edit := range []string{"A flaw, as edited.", "A flaw, as saved."} {
			save(edit)
			o.run(0, "run")
			wantText(t, o.run(0, "show", id).stdout, edit)
		}
	}
}
