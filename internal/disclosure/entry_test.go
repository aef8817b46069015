package disclosure

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func TestReadEntry(t *testing.T) {
	const id, page = "GHSA-2345-6789-cfgh", "https://github.com/acme/gateway/security/advisories/GHSA-2345-6789-cfgh"
	const sent = "acme/gateway " + id + " triage hand=false 2027-01-02T00:00:00Z"
	for frontmatter, want := range map[string]string{
		"repo: acme/gateway\nghsa: " + id + "\nchannel: pvr\nstate: triage\nsubmitted_at: 2027-01-02T00:00:00Z":                           sent,
		"type: Reference\nrepo: acme/gateway\nchannel: github-pvr-form\nghsa_id: " + id + "\nstatus: submitted\nsubmitted_at: 2027-01-02": sent,
		"Repo: https://github.com/acme/gateway.git\nGHSA: ghsa-2345-6789-CFGH\nState: Triage\nSubmitted-At: 2 Jan 2027":                   sent,
		"advisory_url: " + page + "\nsubmitted_at: 2027-01-02 02:00:00 +0200":                                                             sent,
		"ghsa: " + page + "\nstatus: waiting to hear\nsubmitted_at: Sat, 02 Jan 2027 00:00:00 +0000\nother: {a: [b]}":                     sent,

		"repo: widget\nstatus: sent\ncontact_email: a@example.org\ncc: []\nsent_at: 2027/1/2": "widget  triage hand=true 2027-01-02T00:00:00Z",
		"repo: acme/gateway\nchannel: email\nghsa: " + id + "\nstate: triage":                 "acme/gateway  triage hand=true",
		"repo: acme/gateway\nstatus: pending-operator-send":                                   "acme/gateway  unsent hand=false",
		"repo: acme/gateway\nchannel: pvr\nstate: draft":                                      "acme/gateway  unsent hand=false",

		"title: Post\nghsa: " + page:                      "not a private report",
		"title: Notes":                                    "not a private report",
		"repo: acme/gateway\nstatus: disclosed-via-pr-7":  "not a private report",
		"repo: acme/gateway\nchannel: pvr\nstate: triage": "names no advisory",
		"channel: pvr\nghsa: " + id:                       "names no repository",
		"repo: acme/gateway\nghsa: ../../user":            "a.md:3: ghsa",
		"repo: acme/../x\nghsa: " + id:                    "a.md:2: repo",
		"ghsa: " + page + "\nstate: parked":               "a.md:3: state",
		"ghsa: " + page + "\nsubmitted_at: 01/02/2027":    "year first",
		"ghsa: " + page + "\ndeadline: 30d":               "year first",
		"ghsa: " + page + "\nstate: triage\nSTATE: draft": "given twice",
	} {
		var e *entry
		doc, err := parseDocument("a.md", []byte("---\n"+frontmatter+"\n---\n"))
		if err == nil {
			e, err = readEntry("a.md", doc, time.UTC)
		}
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %s %s hand=%t %s", e.project, e.ghsa, e.stage, e.byHand, stamp(e.submitted))
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gives %q, want %q", frontmatter, got, want)
		}
	}
}

func TestDeadlineIsInItsZone(t *testing.T) {
	zone := time.FixedZone("JST", 9*60*60)
	for text, want := range map[string]string{
		"2027-03-01": "2027-03-01T14:59:59Z", "2027-03-01 09:00": "2027-03-01T00:00:00Z", "2027-03-01 09:00 UTC": "2027-03-01T09:00:00Z",
	} {
		if got, err := ParseDeadline(text, zone, time.Time{}); err != nil || stamp(got) != want {
			t.Errorf("%q gives %s, %v; want %s", text, stamp(got), err, want)
		}
	}
}
