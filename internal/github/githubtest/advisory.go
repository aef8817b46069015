package githubtest

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"docket/internal/github"
)

// An Advisory is a repository advisory or a private report. When one is added,
// its zero id, state and times get their natural values.
type Advisory struct {
	ID, CVE              string
	Summary, Description string
	// Author is a login, who can see the advisory while it is unpublished.
	Author string
	// State is at first triage.
	State github.AdvisoryState
	// Reported marks one that began as a private report. The state triage
	// implies it.
	Reported bool
	// Accepted is set when a report becomes a draft or is published.
	Accepted bool
	// Severity is "critical", "high", "medium", "low" or empty.
	Severity string
	// Vector is of CVSS 3 or 4. The server does not work out its Score.
	Vector          string
	Score           float64
	CWEs            []string
	Vulnerabilities []github.Vulnerability
	Credits         []github.Credit
	// Collaborators are the logins of others who can see it.
	Collaborators []string
	// CVERequests counts the requests for a CVE id.
	CVERequests int

	Created, Updated, Published, Closed, Withdrawn time.Time
}

// A discussion is an advisory with its comments.
type discussion struct {
	Advisory
	id       int64
	repo     *Repo
	comments []Comment
}

func (a Advisory) clone() Advisory {
	a.CWEs, a.Vulnerabilities = slices.Clone(a.CWEs), slices.Clone(a.Vulnerabilities)
	a.Credits, a.Collaborators = slices.Clone(a.Credits), slices.Clone(a.Collaborators)
	return a
}

// settle sets what follows from the advisory's state.
func (a *Advisory) settle() {
	switch a.State {
	case github.AdvisoryTriage:
		a.Reported, a.Closed = true, time.Time{}
	case github.AdvisoryDraft:
		a.Accepted, a.Closed = a.Reported, time.Time{}
	case github.AdvisoryPublished:
		a.Accepted, a.Closed, a.Published = a.Reported, time.Time{}, cmp.Or(a.Published, a.Updated)
	case github.AdvisoryClosed:
		a.Closed = cmp.Or(a.Closed, a.Updated)
	case github.AdvisoryWithdrawn:
		a.Published, a.Withdrawn = cmp.Or(a.Published, a.Updated), cmp.Or(a.Withdrawn, a.Updated)
	}
}

// ghsaID spells a number in the alphabet of GHSA ids.
func ghsaID(n int64) string {
	const alphabet = "23456789cfghjmpqrvwx"
	var digits [12]byte
	for i := len(digits) - 1; i >= 0; i-- {
		digits[i], n = alphabet[n%int64(len(alphabet))], n/int64(len(alphabet))
	}
	return fmt.Sprintf("GHSA-%s-%s-%s", digits[:4], digits[4:8], digits[8:])
}

// SetPrivateReporting switches private reporting, which is at first off.
func (r *Repo) SetPrivateReporting(on bool) *Repo { return r.change(func() { r.takesReports = on }) }

// SetReportTemplate refuses reports that lack text under a Markdown heading for
// each section, in this order.
func (r *Repo) SetReportTemplate(sections ...string) *Repo {
	return r.change(func() { r.reportSections = slices.Clone(sections) })
}

// AddAdvisory adds an advisory, and returns it as stored.
func (r *Repo) AddAdvisory(advisory Advisory) Advisory {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.addDiscussion(advisory).clone()
}

func (r *Repo) addDiscussion(advisory Advisory) *discussion {
	d := &discussion{Advisory: advisory.clone(), id: r.server.nextID(), repo: r}
	d.ID = cmp.Or(d.ID, ghsaID(d.id))
	d.State = cmp.Or(d.State, github.AdvisoryTriage)
	d.Created = cmp.Or(d.Created, d.Updated, r.server.now())
	d.Updated = cmp.Or(d.Updated, d.Created)
	d.settle()
	r.discussions = append(r.discussions, d)
	return d
}

func (r *Repo) findDiscussion(id string) *discussion {
	if i := slices.IndexFunc(r.discussions, func(d *discussion) bool { return d.ID == id }); i >= 0 {
		return r.discussions[i]
	}
	return nil
}

func (r *Repo) discussion(id string) *discussion {
	d := r.findDiscussion(id)
	if d == nil {
		panic("githubtest: there is no advisory " + id + " in " + r.name.String())
	}
	return d
}

// Advisory returns one advisory.
func (r *Repo) Advisory(id string) Advisory {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return r.discussion(id).clone()
}

// Advisories returns the advisories in every state, in the order they were added.
func (r *Repo) Advisories() []Advisory {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	var advisories []Advisory
	for _, d := range r.discussions {
		advisories = append(advisories, d.clone())
	}
	return advisories
}

// EditAdvisory changes an advisory as a person would on the web, and marks it
// as updated now. The function must not call the server.
func (r *Repo) EditAdvisory(id string, edit func(*Advisory)) {
	r.change(func() {
		d := r.discussion(id)
		d.Updated = r.server.now()
		edit(&d.Advisory)
		d.settle()
	})
}

// AddAdvisoryComment comments on an advisory, and returns the comment as
// stored. The advisory's own time and ETag stay as they are, since GitHub does
// not promise to move them.
func (r *Repo) AddAdvisoryComment(id string, comment Comment) Comment {
	r.change(func() {
		d := r.discussion(id)
		comment = r.server.complete(comment)
		d.comments = append(d.comments, comment)
	})
	return comment
}

// AdvisoryComments returns the comments on an advisory, oldest first.
func (r *Repo) AdvisoryComments(id string) []Comment {
	r.server.mu.Lock()
	defer r.server.mu.Unlock()
	return slices.Clone(r.discussion(id).comments)
}
