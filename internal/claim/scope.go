package claim

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"path"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
	"docket/internal/claim/mention"
	"docket/internal/escape"
	"docket/internal/symbols"
	"docket/internal/textfile"
)

// scope reads the policy and the threat model as they stand today, since those
// are what a decision goes by.
func (c *checker) scope(report Report, claims []cases.Claim, threatModel string) cases.CodeScope {
	body := report.text()
	text := topics(body[:min(len(body), mention.MaxTextSize)])
	for _, name := range c.names {
		delete(text, name)
		delete(text, "lib"+name)
	}
	var policies []cases.Passage
	for _, entry := range c.list(c.tip.Tree).entries {
		name := strings.ToLower(path.Base(entry.Path))
		policy := isPolicy(entry.Path)
		if !policy && (name != "threat-model.md" || threatModel != "") {
			continue
		}
		switch f := c.open(entry); {
		case f == nil || len(f.data) > 4*mention.MaxTextSize:
		case policy:
			policies = append(policies, sections(&file{path: f.path, data: []byte(textfile.Text(f.data))})...)
		default:
			threatModel = textfile.Text(f.data)
		}
	}
	return cases.CodeScope{Policy: bestPassage(policies, text, topics(report.Title)), Goals: goalsTouched(threatModel, text, claims), OnlyIn: onlyIn(claims)}
}

// isPolicy reports whether a file is SECURITY.md, or the disclosure policy to
// which that often points.
func isPolicy(file string) bool {
	folder, name := path.Split(strings.ToLower(file))
	stem := strings.TrimSuffix(name, path.Ext(name))
	return (folder == "" || ident.Among(strings.Trim(folder, "/"), ".github docs doc")) && ident.Among(path.Ext(name), ".md .rst .txt") &&
		(stem == "security" || strings.Contains(stem, "disclosure") || strings.HasPrefix(stem, "security") && strings.Contains(stem, "policy"))
}

// onlyIn returns the roles of the cited files if none is shipped code.
func onlyIn(claims []cases.Claim) []string {
	var roles []string
	for _, claim := range claims {
		// Any report on an example also names the library's constants and options.
		if claim.Path == "" || claim.Status == cases.ClaimUncheckable || claim.Kind == cases.OptionClaim || claim.Kind == cases.NameClaim {
			continue
		}
		role := symbols.RoleOf(claim.Path)
		if role == symbols.Source || role == symbols.Generated {
			return nil
		}
		roles = append(roles, string(role))
	}
	slices.Sort(roles)
	return slices.Compact(roles)
}

// stopWords are in every report and every policy.
const stopWords = "the and for that this with are not can from have has was will when which you your our its any all but may into than then they there their been also such only other some use used using does should would could what where who how these those about more very " +
	"security vulnerability vulnerabilities report reports reported issue issues problem problems project please code version attacker user users impact summary steps http https com org www github"

// topics returns the stems of the telling words of a text.
func topics(text string) map[string]bool {
	found := map[string]bool{}
	for word := range strings.FieldsFuncSeq(strings.ToLower(text), func(c rune) bool { return c < 'a' || c > 'z' }) {
		if len(word) < 3 || ident.Among(word, stopWords) {
			continue
		}
		for _, ending := range []string{"ing", "ed", "es", "s", "e"} {
			if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 2 {
				word = stem
				break
			}
		}
		found[word] = true
	}
	return found
}

// sections cuts a document into paragraphs and list items.
func sections(f *file) []cases.Passage {
	var passages []cases.Passage
	heading, first := "", 0
	flush := func(last int) {
		if first > 0 {
			text := strings.Join(strings.Fields(string(bytes.Join(f.span(first, last), nil))), " ")
			passages = append(passages, cases.Passage{Path: f.path, Line: first, Heading: heading, Text: strings.ToValidUTF8(text, "\uFFFD")})
		}
		first = 0
	}
	for i, raw := range f.allLines() {
		line := strings.TrimSpace(string(raw))
		if line == "" || line[0] == '#' || mention.IsListItem(line) {
			flush(i)
		}
		if strings.HasPrefix(line, "#") {
			heading = escape.Truncate(strings.ToValidUTF8(strings.Trim(line, "# "), "\uFFFD"), maxTitle)
		} else if line != "" && first == 0 {
			first = i + 1
		}
	}
	flush(len(f.allLines()))
	return passages
}

// bestPassage returns the passage that shares the most rare words with a report.
// Words of the passage's heading and of the report's title count double.
func bestPassage(passages []cases.Passage, text, title map[string]bool) *cases.Passage {
	const longest = 600
	all, spread := make([]map[string]bool, len(passages)), map[string]int{}
	for i, p := range passages {
		all[i] = topics(p.Heading + " " + p.Text)
		for word := range all[i] {
			spread[word]++
		}
	}
	var best *cases.Passage
	most := 0.0
	for i, p := range passages {
		heading, score, shared, inHeading := topics(p.Heading), 0.0, 0, 0
		for _, word := range slices.Sorted(maps.Keys(all[i])) {
			if !text[word] {
				continue
			}
			weight := math.Log(1 + float64(len(passages))/float64(spread[word]))
			for _, stressed := range []bool{heading[word], title[word]} {
				if stressed {
					weight *= 2
				}
			}
			if score, shared = score+weight, shared+1; heading[word] {
				inHeading++
			}
		}
		// A few everyday words in common are no match.
		matches := shared >= 2 && inHeading*2 > len(heading) || shared >= 3 && shared*4 >= len(all[i])
		if score /= math.Sqrt(float64(len(all[i]) + 10)); matches && score > most {
			p.Text = escape.Truncate(p.Text, longest)
			best, most = &p, score
		}
	}
	return best
}

// A goal is a row of a threat model's table of attacker goals, with its leads.
type goal struct {
	cases.Goal
	// cited is the text in which it cites code: its rows, and those of the
	// boundaries that it names.
	cited string
	score int
}

func (g *goal) cite(text string) {
	const most = 16 << 10
	if len(g.cited)+len(text) <= most {
		g.cited += text
	}
}

func parseGoals(model string) []*goal {
	var goals []*goal
	byID, boundaries := map[string]*goal{}, map[string]string{}
	for line := range strings.Lines(textfile.Canonical(model)) {
		cells := strings.Split(strings.TrimLeft(line, "|-*` \t"), "|")
		id := cells[0][:len(cells[0])-len(strings.TrimLeft(cells[0], "AGTB-0123456789"))]
		switch {
		case strings.HasPrefix(id, "TB-"):
			boundaries[id] = line
		case byID[id] != nil:
			byID[id].cite(line)
		case strings.HasPrefix(id, "AG-") && len(cells) > 1 && len(goals) < mention.MaxClaims:
			byID[id] = &goal{Goal: cases.Goal{ID: id, Text: strings.ToValidUTF8(strings.TrimSpace(cells[1]), "\uFFFD")}, cited: line}
			goals = append(goals, byID[id])
		}
	}
	for _, g := range goals {
		for _, word := range ident.All([]byte(g.cited)) {
			g.cite(boundaries[string(word)])
		}
	}
	return goals
}

// goalsTouched returns the goals that cite the report's code or share its words.
func goalsTouched(model string, text map[string]bool, claims []cases.Claim) []cases.Goal {
	const most, sameFile, sameFunction = 3, 10, 20
	goals := parseGoals(model)
	for _, g := range goals {
		own := topics(g.Text)
		shared := slices.DeleteFunc(slices.Sorted(maps.Keys(own)), func(word string) bool { return !text[word] })
		if len(shared) >= 2 && len(shared)*5 >= len(own)*2 {
			g.Reason = "the report is in its words"
		}
		code := 0
		for _, claim := range claims {
			switch {
			case claim.Status != cases.ClaimConfirmed && claim.Status != cases.ClaimMoved:
			case ident.Compound(claim.Function) && ident.LineWith([]byte(g.cited), claim.Function) > 0:
				g.Reason, code = "it cites "+claim.Function+"()", sameFunction
			case code == 0 && ident.LineWith([]byte(g.cited), claim.Path) > 0:
				g.Reason, code = "it cites "+claim.Path, sameFile
			}
		}
		g.score = code + len(shared)
	}
	goals = slices.DeleteFunc(goals, func(g *goal) bool { return g.Reason == "" })
	slices.SortStableFunc(goals, func(a, b *goal) int { return cmp.Compare(b.score, a.score) })
	var touched []cases.Goal
	for _, g := range goals[:min(len(goals), most)] {
		touched = append(touched, g.Goal)
	}
	return touched
}
