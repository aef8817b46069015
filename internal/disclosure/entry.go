package disclosure

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/github"
	"docket/internal/textfile"
	"docket/internal/vuln"
)

// errOther marks a file whose frontmatter is about something else, or about a finding
// that ended without a private report.
var errOther = errors.New("not a private report")

// An entry is what a disclosure's file says.
type entry struct {
	file string
	// project names the repository, or for a report tracked by hand, anything.
	project   string
	repo      github.Repo
	ghsa, cve string
	byHand    bool
	stage     cases.Stage
	// The keys that new values are written to, where the file has a spelling of its own.
	stageKey, repoKey, cveKey string
	// adopted is set if ghsa comes from a submission, and is not in the file yet.
	adopted bool
	// copiedFrom is the path of the draft that this is a copy of.
	copiedFrom string
	// onHold is set for a draft that is not to be sent yet.
	onHold bool

	title, body, contact, patchBranch string
	severity                          vuln.Severity

	submitted, deadline, resolved                time.Time
	lastReply, lastSent, lastChecked, lastNagged time.Time
}

// readEntry reads a file by the keys that such files really use. The zone is that of
// its dates that name none.
func readEntry(file string, doc *document, zone *time.Location) (*entry, error) {
	e := &entry{
		file: file, body: doc.body(), title: titleOf(doc),
		contact:     escape.Line(doc.get("contact", "contact_email")),
		copiedFrom:  doc.get("copied_from"),
		patchBranch: escape.Line(doc.get("patch_branch")),
	}
	if _, spelled := doc.fields["cve_id"]; spelled && doc.get("cve") == "" {
		e.cveKey = "cve_id"
	}
	if cve := vuln.CanonicalID(doc.get("cve", "cve_id")); isCVE(cve) {
		e.cve = cve
	}
	rating, _, _ := strings.Cut(doc.get("severity"), " ") // as in "High (7.5)"
	e.severity, _ = vuln.ParseSeverity(rating)
	if err := e.readAddress(doc); err != nil {
		return nil, err
	}
	if err := e.readDates(doc, zone); err != nil {
		return nil, err
	}
	return e, e.readStage(doc, zone)
}

func titleOf(doc *document) string {
	title := doc.get("summary", "title", "email_subject")
	if first, _ := cutLine(doc.body()); title == "" && strings.HasPrefix(first, "# ") {
		title = first[2:]
	}
	return escape.Line(title)
}

// onGitHub reports whether a channel, such as "github-pvr-form", is a private report.
func onGitHub(channel string) bool {
	words := strings.FieldsFunc(textfile.Keyword(channel), func(r rune) bool { return r < 'a' || r > 'z' })
	return slices.Equal(words, []string{"github"}) || slices.ContainsFunc(words, func(word string) bool { return word == "pvr" || word == "ghsa" || word == "advisory" })
}

func (e *entry) readAddress(doc *document) (err error) {
	channel := doc.get("channel")
	private := onGitHub(channel)
	e.repo, e.ghsa, _ = ParseAdvisoryURL(doc.get("ghsa_url", "advisory_url", "url"))
	key, id := doc.lookup("ghsa", "ghsa_id")
	e.byHand = !private && (channel != "" || (e.ghsa == "" && id == "" && e.contact != ""))

	if repo, inURL, err := ParseAdvisoryURL(id); err == nil {
		e.repo, e.ghsa = repo, inURL
	} else if IsGHSA(id) {
		e.ghsa = vuln.CanonicalID(id)
	} else if id != "" && !e.byHand {
		return doc.fault(key, fmt.Errorf("%q is not an id such as GHSA-2345-6789-cfgh", id))
	}

	key, name := doc.lookup("repo", "repository")
	switch e.repoKey = key; {
	case e.byHand:
		e.project, e.ghsa = escape.Line(cmp.Or(name, doc.get("project"))), ""
	case name != "":
		if e.repo, err = github.ParseRepo(name); err != nil {
			return doc.fault(key, err)
		}
		fallthrough
	case e.repo != github.Repo{}:
		e.project = e.repo.String()
	}
	switch {
	case e.project != "":
		return nil
	case private || e.ghsa != "" || e.contact != "":
		return fmt.Errorf(`%s: it names no repository: add "repo: owner/name"`, doc.name)
	}
	return fmt.Errorf("%s: %w", doc.name, errOther)
}

func (e *entry) readDates(doc *document, zone *time.Location) (err error) {
	for _, date := range []struct {
		keys string
		into *time.Time
		zone *time.Location
	}{
		{"submitted_at sent_at reported_at submitted", &e.submitted, zone}, {"deadline", &e.deadline, zone},
		{"last_reply last_reply_at", &e.lastReply, zone}, {"last_sent", &e.lastSent, zone},
		// A check writes these, in UTC.
		{"resolved_at", &e.resolved, time.UTC}, {"last_checked", &e.lastChecked, time.UTC}, {"last_notified", &e.lastNagged, time.UTC},
	} {
		key, text := doc.lookup(strings.Fields(date.keys)...)
		if text == "" {
			continue
		}
		if key == "deadline" {
			*date.into, err = ParseDeadline(text, zone, time.Time{})
		} else {
			*date.into, err = ParseMoment(text, date.zone)
		}
		if err != nil {
			return doc.fault(key, err)
		}
	}
	return nil
}

// readStage takes the stage from "state" or else from "status", which other programs
// fill with words of their own and which is then left alone.
func (e *entry) readStage(doc *document, zone *time.Location) error {
	state, status := textfile.Keyword(doc.get("state")), textfile.Keyword(doc.get("status"))
	e.stage, e.stageKey, e.onHold = stageOf(cmp.Or(state, status)), "state", status == "hold"
	if state == "" && status != "" && string(e.stage) == status {
		e.stageKey = "status"
	}
	sent := e.ghsa != "" || !e.submitted.IsZero()
	switch {
	case e.ghsa != "" && doc.get("channel", "state", "status") == "" && e.submitted.IsZero():
		// It only mentions an advisory, as a page of a website might.
		return fmt.Errorf("%s: %w", doc.name, errOther)
	case state == "" && e.ghsa == "" && (strings.HasPrefix(status, "disclosed") || strings.HasPrefix(status, "superseded")):
		return fmt.Errorf("%s: %w", doc.name, errOther)
	case e.stage == "" && state != "":
		return doc.fault("state", fmt.Errorf("%q is not unsent, triage, draft, published, closed or withdrawn", state))
	case e.stage == "" && sent, e.stage == cases.StageUnsent && e.ghsa != "":
		e.stage = cases.StageTriage
	case e.stage == "", e.stage == cases.StageDraft && !sent: // a draft in the everyday sense
		e.stage = cases.StageUnsent
	}
	switch {
	case e.stage.InFlight() && !e.byHand && e.ghsa == "":
		return fmt.Errorf(`%s: it was sent, but names no advisory: add "ghsa: GHSA-…", or "channel: email" to track it by hand`, doc.name)
	case e.stage.InFlight() && e.byHand && e.submitted.IsZero():
		e.submitted, _ = ParseMoment(doc.get("date", "detected_at"), zone)
	}
	return nil
}

func stageOf(word string) cases.Stage {
	switch stage := cases.Stage(word); {
	case stage == cases.StageUnsent || stage.InFlight() || stage.Resolved():
		return stage
	case word == "sent" || word == "email-sent" || strings.HasPrefix(word, "submitted"):
		return cases.StageTriage
	case word == "accepted":
		return cases.StageDraft
	case word == "rejected":
		return cases.StageClosed
	case word == "hold" || word == "auto-send-ready" || word == "email-failed" || strings.HasPrefix(word, "pending"):
		return cases.StageUnsent
	}
	return ""
}

// IsGHSA reports whether text has the form of a GHSA id, in any letter case. The
// alphabet is not checked, since GitHub's own samples break it.
func IsGHSA(text string) bool {
	parts := strings.Split(strings.ToLower(text), "-")
	return len(parts) == 4 && parts[0] == "ghsa" && !slices.ContainsFunc(parts[1:], func(part string) bool {
		return len(part) != 4 || strings.Trim(part, "0123456789abcdefghijklmnopqrstuvwxyz") != ""
	})
}

func isCVE(id string) bool {
	number, ok := strings.CutPrefix(id, "CVE-")
	return ok && len(number) >= len("2027-0001") && strings.Trim(number, "0123456789-") == ""
}

// ParseAdvisoryURL reads the address of a repository advisory's page, or its address
// in the API.
func ParseAdvisoryURL(text string) (repo github.Repo, ghsa string, err error) {
	if address, err := url.Parse(strings.TrimSpace(text)); err == nil {
		before, after, _ := strings.Cut(strings.Replace(address.Path, "/security-advisories/", "/security/advisories/", 1), "/security/advisories/")
		parts := strings.Split(before, "/")
		ghsa, _, _ = strings.Cut(after, "/")
		if repo, err = github.ParseRepo(strings.Join(parts[max(len(parts)-2, 0):], "/")); err == nil && IsGHSA(ghsa) {
			return repo, vuln.CanonicalID(ghsa), nil
		}
	}
	return github.Repo{}, "", errors.New("not the address of an advisory, such as https://github.com/acme/gateway/security/advisories/GHSA-2345-6789-cfgh")
}
