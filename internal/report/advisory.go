package report

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/vuln"
)

// An Amendment changes an advisory. Its empty fields change nothing, and its lists
// are added to the advisory's. Its JSON form is stored in an effect.
type Amendment struct {
	// Affected changes the package that it names, or else the first.
	Affected cases.Affected `json:"affected,omitzero"`
	Severity vuln.Severity  `json:"severity,omitzero"`
	CWEs     []vuln.CWE     `json:"cwes,omitempty"`
	// Credits are the logins to thank as reporters.
	Credits []string `json:"credits,omitempty"`
}

// Rate sets the severity and adds weaknesses, as a person typed them. A blank
// severity changes nothing.
func (m *Amendment) Rate(severity string, cwes []string) error {
	if m.Severity, _ = vuln.ParseSeverity(severity); severity != "" && m.Severity < vuln.Low {
		return cases.Refuse("the severity %.40q is not critical, high, medium or low", severity)
	}
	for _, id := range cwes {
		cwe, ok := vuln.ParseCWE(id)
		if !ok {
			return cases.Refuse("%.40q is not a weakness such as 22 or CWE-22", id)
		}
		m.CWEs = append(m.CWEs, cwe)
	}
	return nil
}

// Complete fills in what the advisory and the amendment both lack: the affected
// versions from the history of the cited code, the weaknesses that the report
// names, and the reporter's credit.
func (m *Amendment) Complete(c *cases.Case, brief *cases.Brief) {
	r := c.Report
	if m.Affected.Versions == "" && !slices.ContainsFunc(r.Affected, func(a cases.Affected) bool { return a.Versions != "" }) {
		m.Affected.Versions = AffectedRange(brief, m.Affected.Patched)
	}
	if len(m.CWEs) == 0 && len(r.CWEs) == 0 {
		m.CWEs = namedWeaknesses(c.Title + "\n" + Statement(c))
	}
	if len(m.Credits) == 0 && r.Reporter != "" && !credited(r) {
		m.Credits = []string{r.Reporter}
	}
}

func credited(r *cases.Report) bool {
	return slices.ContainsFunc(r.Credits, func(login string) bool { return strings.EqualFold(login, r.Reporter) })
}

var versionPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+(?:[._]\d+)+.*$`) })

// AffectedRange gives the releases that hold the first cited code, in GitHub's
// notation, or "" if history does not say. Patched, if known, ends the range.
func AffectedRange(brief *cases.Brief, patched string) string {
	for _, history := range brief.History {
		var versions []string
		for _, tag := range history.Releases {
			if version := versionPattern().FindString(tag); version != "" {
				versions = append(versions, strings.ReplaceAll(version, "_", "."))
			}
		}
		switch {
		case len(versions) == 0:
		case patched != "" && !strings.Contains(patched, ","):
			return ">= " + versions[0] + ", < " + patched
		case len(versions) == 1:
			return "= " + versions[0]
		default:
			return ">= " + versions[0] + ", <= " + versions[len(versions)-1]
		}
	}
	return ""
}

// Action returns the action that makes the amendment.
func (m *Amendment) Action() (cases.Action, error) {
	action := cases.Action{Type: cases.ActionUpdateAdvisory}
	say := func(name, value string) {
		if value != "" {
			action.Labels = append(action.Labels, name+" "+value)
		}
	}
	say("ecosystem", m.Affected.Ecosystem)
	say("package", m.Affected.Package)
	say("affected", m.Affected.Versions)
	say("patched", m.Affected.Patched)
	if m.Severity != vuln.Unknown {
		say("severity", m.Severity.String())
	}
	say("weakness", vuln.JoinCWEs(m.CWEs))
	say("credit", strings.Join(m.Credits, ", "))
	if len(action.Labels) == 0 {
		return action, cases.Refuse("docket has nothing to add to the advisory: say what to change, such as the patched version")
	}
	var err error
	action.Params, err = json.Marshal(m)
	return action, err
}

// applyTo merges the amendment with an advisory, since GitHub takes whole lists.
func (m *Amendment) applyTo(a github.Advisory) github.AdvisoryUpdate {
	update := github.AdvisoryUpdate{Severity: m.Severity}
	if len(m.CWEs) > 0 {
		update.CWEs = slices.Compact(slices.Sorted(slices.Values(slices.Concat(a.CWEs(), m.CWEs))))
	}
	credits := slices.Clone(a.Credits)
	for _, login := range m.Credits {
		if !slices.ContainsFunc(credits, func(c github.Credit) bool { return strings.EqualFold(c.Login, login) }) {
			credits = append(credits, github.Credit{Login: login, Type: "reporter"})
			update.Credits = credits
		}
	}
	if want := m.Affected; want != (cases.Affected{}) {
		all := slices.Clone(a.Vulnerabilities)
		i := slices.IndexFunc(all, func(v github.Vulnerability) bool {
			return want.Package == "" || v.Package.Name == "" || v.Package.Name == want.Package
		})
		if i < 0 {
			i, all = len(all), append(all, github.Vulnerability{})
		}
		v := &all[i]
		v.Package = github.Package{Ecosystem: cmp.Or(want.Ecosystem, v.Package.Ecosystem), Name: cmp.Or(want.Package, v.Package.Name, a.Repo().Name)}
		v.Affected, v.Patched = cmp.Or(want.Versions, v.Affected), cmp.Or(want.Patched, v.Patched)
		update.Vulnerabilities = all
	}
	return update
}

// Checklist says what publishing a report's advisory still needs. It is empty for
// a report that has no advisory, or that will not be published.
func Checklist(c *cases.Case) []cases.Requirement {
	r := c.Report
	if r == nil || !r.Stage.InFlight() || (c.State == cases.Closed && c.WaitingOn() != cases.OnPublication) {
		return nil
	}
	var list []cases.Requirement
	need := func(name, have, command string) {
		list = append(list, cases.Requirement{Name: name, Met: have != "", Detail: cmp.Or(have, "docket "+strings.Replace(command, "ID", c.ID.String(), 1))})
	}
	when := func(met bool, text string) string {
		if met {
			return text
		}
		return ""
	}
	var affected cases.Affected
	for _, a := range r.Affected {
		affected.Versions, affected.Patched = cmp.Or(affected.Versions, a.Versions), cmp.Or(affected.Patched, a.Patched)
	}
	need("accepted", when(r.Stage == cases.StageDraft, "it is a draft"), "report accept ID")
	need("severity", when(c.Severity != vuln.Unknown, c.Severity.String()), "report update ID --severity LEVEL")
	need("weakness", vuln.JoinCWEs(r.CWEs), "report update ID --cwe N")
	need("affected versions", affected.Versions, "report update ID")
	need("patched version", affected.Patched, "report update ID --patched VERSION")
	if r.Reporter != "" {
		need("credit", when(credited(r), strings.Join(r.Credits, ", ")), "report update ID")
	}
	need("CVE id", cmp.Or(r.CVE, when(!r.CVERequested.IsZero(), "requested at "+cases.FormatTime(r.CVERequested))), "report request-cve ID")
	need("fix released", when(c.WaitingOn() == cases.OnPublication, "decided as fixed"), "decide ID fixed")
	return list
}
