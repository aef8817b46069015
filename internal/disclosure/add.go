package disclosure

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/github"
	"docket/internal/vuln"
)

// An Addition is what became of one report that was to be tracked.
type Addition struct {
	Repo string `json:"repo"`
	GHSA string `json:"ghsa,omitempty"`
	// File is its name in the folder. Known is set if it was there already.
	File  string `json:"file,omitempty"`
	Known bool   `json:"known,omitzero"`
	Error string `json:"error,omitempty"`
}

// A Source is an advisory, or with no GHSA, a repository in which to find the user's.
type Source struct {
	Repo github.Repo
	GHSA string
}

// ParseSources reads addresses of advisories and names of repositories, as they are
// pasted from a list. It refuses them all if one is neither.
func ParseSources(words []string) ([]Source, error) {
	var sources []Source
	for _, word := range words {
		if word = strings.Trim(word, "\"'<>(),;*-"); word == "" {
			continue
		}
		repo, ghsa, err := ParseAdvisoryURL(word)
		if err != nil {
			repo, err = github.ParseRepo(strings.TrimSuffix(strings.TrimSuffix(word, "/"), "/security/advisories"))
		}
		if err != nil {
			return nil, cases.Refuse("%q is neither the address of an advisory nor a repository such as acme/gateway", escape.Truncate(word, 200))
		}
		if source := (Source{repo, ghsa}); !slices.Contains(sources, source) {
			sources = append(sources, source)
		}
	}
	if len(sources) == 0 {
		return nil, cases.Refuse("nothing to add: give the addresses of advisories, or a repository such as acme/gateway")
	}
	return sources, nil
}

// Add writes a file for each advisory that has none, with the time at which GitHub
// received it. One that cannot be read is an [Addition] with an error.
func (t *Tracker) Add(ctx context.Context, sources []Source) ([]Addition, error) {
	f, err := t.openFolder(true)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	entries, err := f.everyEntry()
	if err != nil {
		return nil, err
	}
	files := map[string]string{}
	for _, e := range entries {
		files[e.ghsa] = e.file
	}
	var additions []Addition
	for _, source := range sources {
		advisories := []github.Advisory{{ID: source.GHSA}}
		if source.GHSA == "" || files[source.GHSA] == "" {
			if advisories, err = t.find(ctx, source); err != nil {
				additions = append(additions, Addition{Repo: source.Repo.String(), GHSA: source.GHSA, Error: err.Error()})
				continue
			}
		}
		for _, advisory := range advisories {
			a := Addition{Repo: source.Repo.String(), GHSA: vuln.CanonicalID(advisory.ID)}
			if a.File, a.Known = files[a.GHSA]; !a.Known {
				if a.File, err = f.createFor(source.Repo, advisory); err != nil {
					return additions, err
				}
				files[a.GHSA] = a.File
			}
			additions = append(additions, a)
		}
	}
	return additions, ctx.Err()
}

// everyEntry returns the disclosures in the folder, resolved ones included.
func (f *folder) everyEntry() ([]*entry, error) {
	inFlight, err := f.list(".")
	resolved, resolvedErr := f.list(resolvedFolder)
	return slices.Concat(inFlight.entries, resolved.entries), errors.Join(err, resolvedErr)
}

func (t *Tracker) find(ctx context.Context, source Source) ([]github.Advisory, error) {
	if source.GHSA != "" {
		advisory, err := t.GitHub.Advisory(ctx, source.Repo, source.GHSA)
		advisory.ID = source.GHSA
		return []github.Advisory{advisory}, err
	}
	account, err := t.GitHub.Account(ctx)
	if err != nil {
		return nil, err
	}
	all, err := github.Collect(t.GitHub.RepoAdvisories(ctx, source.Repo, ""))
	if err != nil {
		return nil, err
	}
	searched := len(all)
	if all = slices.DeleteFunc(all, func(a github.Advisory) bool { return !a.Author.Is(account.Login) || !IsGHSA(a.ID) }); len(all) == 0 {
		return nil, fmt.Errorf(`GitHub shows %s in %s, and none by %s: it hides reports from a token without access, so try "docket doctor"`,
			advisories(searched), source.Repo, account.Login)
	}
	return all, nil
}

const emptyDocument = "---\n---\n"

// createFor keeps the report's text, since its maintainers may rewrite it on GitHub.
func (f *folder) createFor(repo github.Repo, a github.Advisory) (string, error) {
	id := vuln.CanonicalID(a.ID)
	content := emptyDocument + "\n# " + escape.Line(a.Summary) + "\n\n" + strings.TrimSpace(a.Description) + "\n"
	assignments := []assignment{
		{"repo", repo.String()}, {"ghsa", id}, {"ghsa_url", pageOf(repo.String(), id)}, {"channel", "pvr"},
		{"state", string(cmp.Or(stageOf(string(a.State)), cases.StageTriage))}, {"submitted_at", stamp(a.Created)}, {"severity", rating(a.Severity())},
	}
	if isCVE(a.CVE) {
		assignments = append(assignments, assignment{"cve", a.CVE})
	}
	return f.create(fileName(repo.String()+"-"+id), []byte(content), assignments)
}

// A HandReport is one that was sent by e-mail or through another platform.
type HandReport struct {
	Project, Channel, Contact, Title string
	Severity                         vuln.Severity
	Sent                             time.Time
}

// AddByHand writes the file of a report that GitHub knows nothing of.
func (t *Tracker) AddByHand(r HandReport) (Addition, error) {
	channel := escape.Line(r.Channel)
	if channel == "" && strings.Contains(r.Contact, "@") {
		channel = "email"
	}
	switch project := escape.Line(r.Project); {
	case project == "" || escape.Line(r.Contact) == "":
		return Addition{}, cases.Refuse("a report tracked by hand needs a project and a contact")
	case onGitHub(channel):
		return Addition{}, cases.Refuse("a report on GitHub is added by its address, with no contact")
	}
	f, err := t.openFolder(true)
	if err != nil {
		return Addition{}, err
	}
	defer f.Close()
	a := Addition{Repo: escape.Line(r.Project)}
	a.File, err = f.create(fileName(a.Repo+"-"+r.Sent.In(t.Zone).Format(time.DateOnly)), []byte(emptyDocument), []assignment{
		{"repo", a.Repo}, {"channel", cmp.Or(channel, "other")}, {"contact", escape.Line(r.Contact)}, {"title", escape.Line(r.Title)},
		{"state", string(cases.StageTriage)}, {"submitted_at", stamp(r.Sent)}, {"severity", rating(r.Severity)},
	})
	return a, err
}

// An Update is what a person records of a disclosure. Its zero fields change nothing.
type Update struct {
	// Replied is when the maintainers last wrote, and Wrote when the reporter did.
	Replied, Wrote time.Time
	Deadline       time.Time
	// Stage is only for a report tracked by hand.
	Stage cases.Stage
}

// A TypedUpdate is an [Update] as a person types it. Its blank fields change nothing.
type TypedUpdate struct{ Replied, Wrote, Deadline, Stage string }

// Parse reads its times as [ParsePast] and [ParseDeadline] do, and names each
// field that it refuses.
func (t TypedUpdate) Parse(zone *time.Location, now time.Time) (Update, error) {
	var refusals []error
	read := func(field, text string, parse func(string, *time.Location, time.Time) (time.Time, error)) time.Time {
		if strings.TrimSpace(text) == "" {
			return time.Time{}
		}
		moment, err := parse(text, zone, now)
		if err != nil {
			refusals = append(refusals, cases.Refuse("%s: %w", field, err))
		}
		return moment
	}
	u := Update{
		Replied:  read("replied", t.Replied, ParsePast),
		Wrote:    read("wrote", t.Wrote, ParsePast),
		Deadline: read("deadline", t.Deadline, ParseDeadline),
		Stage:    cases.Stage(strings.ToLower(t.Stage)),
	}
	return u, errors.Join(refusals...)
}

// Update writes to the file of a disclosure that is still in the folder.
func (t *Tracker) Update(d *cases.Disclosure, u Update) error {
	switch {
	case u == Update{}:
		return cases.Refuse("nothing to record: give a reply, a message of yours, a deadline or a state")
	case u.Stage != "" && !d.ByHand:
		return cases.Refuse("the state of %s is GitHub's to say", cmp.Or(d.GHSA, d.File))
	case u.Stage != "" && !u.Stage.InFlight() && !u.Stage.Resolved():
		return cases.Refuse("unknown state %q: use triage, draft, published, closed or withdrawn", u.Stage)
	case d.Stage.Resolved():
		return cases.Refuse("%s is %s, and has moved to %s/", d.File, d.Stage, resolvedFolder)
	}
	f, err := t.openFolder(false)
	if err != nil {
		return err
	}
	defer f.Close()
	assignments := []assignment{{"last_reply", stamp(u.Replied)}, {"last_sent", stamp(u.Wrote)}, {"deadline", stamp(u.Deadline)}, {"state", string(u.Stage)}}
	if u.Stage != "" && d.Submitted.IsZero() {
		assignments = append(assignments, assignment{"submitted_at", stamp(t.Now())})
	}
	return f.edit(d.File, slices.DeleteFunc(assignments, func(a assignment) bool { return a.value == "" }))
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return t.UTC().Format(time.RFC3339)
}

func rating(severity vuln.Severity) string {
	if severity == vuln.Unknown {
		return ""
	}
	return severity.String()
}

// fileName makes a name that is safe on any system.
func fileName(text string) string {
	const longest = 150
	words := strings.FieldsFunc(text, func(r rune) bool { return r > unicode.MaxASCII || (!unicode.IsLetter(r) && !unicode.IsDigit(r)) })
	name := strings.Join(words, "-")
	return name[max(len(name)-longest, 0):] + ".md"
}
