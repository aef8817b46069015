package rank

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/guard"
)

const (
	maxReasons   = 5
	leastReason  = 0.25 // what a group of features must add to be worth a sentence
	maxWords     = 4
	maxGuardText = 100 // characters
)

// Reasons says what raised the commit's score, strongest first. There is at
// least one. They quote the repository, and so are outside text.
func (c *Commit) Reasons() []string {
	var reasons []string
	for _, tie := range c.Ties {
		reasons = append(reasons, tie.String())
	}
	table, added := weights(), map[string]float64{}
	for _, f := range c.Features() {
		group, _, _ := strings.Cut(f.Name, "/")
		added[group] += table[f.Name] * f.Value
	}
	// Announcing a fix is a matter of words, so they stand for it.
	for _, ch := range []channel{inSubject, inBody, inChangelog} {
		if alarming(c.evidence.words[ch]) {
			added[channels[ch].name] += added["announced"]
		}
	}
	// Any change to code earns its shape's share, which so tells least.
	added["shape"] = min(added["shape"], leastReason)
	groups := slices.Sorted(maps.Keys(added))
	slices.SortStableFunc(groups, func(a, b string) int { return cmp.Compare(added[b], added[a]) })
	for _, group := range groups {
		if added[group] < leastReason || len(reasons) >= len(c.Ties)+maxReasons {
			break
		}
		if reason := c.explain(group); reason != "" {
			reasons = append(reasons, reason)
		}
	}
	if c.evidence.files[codePart] == 0 {
		return append(reasons, "changes no source code")
	}
	if len(reasons) == 0 {
		return []string{"nothing in its message or its diff points to a security fix"}
	}
	return reasons
}

// explain puts a group of features into words, or returns "".
func (c *Commit) explain(group string) string {
	for ch := range channelCount {
		if channels[ch].name == group {
			return c.explainWords(ch)
		}
	}
	e, s := &c.evidence, &c.setting
	switch group {
	case "guard":
		return c.explainGuard()
	case "flow":
		if e.conditions > 0 {
			return "adds " + english.Plural(e.conditions, "condition", "")
		}
	case "shape":
		if e.files[codePart] > 0 && len(c.Files) > 0 {
			return fmt.Sprintf("changes %s of code in %s", english.Plural(e.added+e.removed, "line", ""), english.Plural(e.files[codePart], "file", ""))
		}
	case "with-tests":
		return "comes with tests"
	case "with-changelog":
		return "comes with a changelog entry"
	case "prose":
		return "the message explains the change"
	case "held":
		return "landed " + english.Plural(int(c.held()/(24*time.Hour)), "day", "") + " after it was written"
	default:
		return s.explain(group)
	}
	return ""
}

func (s *setting) explain(group string) string {
	switch group {
	case "later-changelog":
		return "a later changelog entry, in " + s.byChangelog.ID.Short() + ", ties it to a vulnerability"
	case "later-message":
		return "a later commit, " + s.byMessage.ID.Short() + ", refers to it and speaks of a vulnerability"
	case "follow-up":
		return "a later commit, " + s.followUp.ID.Short() + ", refers to it"
	case "repeated":
		return "it was applied more than once, as backports are"
	case "hot-file":
		return "commits that speak of security often change " + s.hotFile + " or its folder"
	case "hot-function":
		return "an announced security fix also changed " + s.hotFunction
	case "nearby":
		return "landed beside a commit that speaks of a vulnerability"
	case "released":
		return "a release followed at once"
	case "author":
		return "its author often works on security"
	}
	return ""
}

func (c *Commit) explainWords(ch channel) string {
	table, names, entries := weights(), wordFeatures()[ch], vocabulary().entries
	worth := func(t term) float64 {
		name := names[entries[t].topic]
		return c.strength(ch, t) * (table[name.tier] + table[name.topic])
	}
	terms := slices.Clone(c.evidence.words[ch])
	slices.SortStableFunc(terms, func(a, b term) int { return cmp.Compare(worth(b), worth(a)) })
	var words []string
	for _, t := range terms[:min(len(terms), maxWords)] {
		if worth(t) > 0 && worth(t) >= worth(terms[0])/3 {
			words = append(words, strings.TrimSuffix(strings.TrimSuffix(entries[t].shown, " 20"), " 19"))
		}
	}
	if len(words) == 0 {
		return ""
	}
	return channels[ch].says + ": " + strings.Join(slices.Compact(words), ", ")
}

func (c *Commit) explainGuard() string {
	rows := c.codeRows()
	i := slices.IndexFunc(rows, func(row guard.Row) bool { return row.Kind == guard.Added || row.Direction == guard.Tightened })
	if len(rows) == 0 {
		return ""
	}
	row := rows[max(0, i)]
	text := []rune(row.Text)
	if len(text) > maxGuardText {
		text = append(text[:maxGuardText], '…')
	}
	return fmt.Sprintf("%s a check (%s) at %s:%d: %s", effect(row), row.Class, row.Path, row.Line, string(text))
}
