package mention

import (
	"iter"
	"path"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
)

const (
	// MaxClaims is the most mentions that are kept of one report.
	MaxClaims = 300
	// MaxTextSize is how much of a report's text is read.
	MaxTextSize = 256 << 10
)

// A Reading is all that a report's text gives.
type Reading struct {
	Mentions []Mention
	// Written holds the names in the reporter's own code, and Coined those among
	// them that the reporter defines or proposes.
	Written, Coined map[ident.Key]bool
	// Projects are the words in all of its prose that may name another project.
	Projects []string
	// NamesHead is set if the report speaks of the development branch.
	NamesHead bool
	// NamesBinding is set if it speaks of using the project from another language.
	NamesBinding bool
	// Cut is set if there was more text, or there were more claims, than the limit.
	Cut bool

	passages []passage
	// seen finds a mention by its kind and words.
	seen map[string]int
	// hasProgram is set if there is code or a command to run.
	hasProgram bool
}

// Extract finds the claims in a text.
func Extract(text string) *Reading {
	r := &Reading{seen: map[string]int{}, Written: map[ident.Key]bool{}, Coined: map[ident.Key]bool{}, Cut: len(text) > MaxTextSize}
	text = text[:min(len(text), MaxTextSize)]
	// Editors and mail programs put these in place of what was typed.
	text = strings.NewReplacer("\r\n", "\n", "\u00a0", " ", "\u200b", "", `\_`, "_", "’", "'").Replace(text)
	text = expressions().color.ReplaceAllString(text, "") // pasted from a terminal
	// A fact in a table, or under a heading of its own, reads as one with a label.
	text = expressions().labelRow.ReplaceAllString(text, "$1:$2")
	text = expressions().labelHeading.ReplaceAllString(text, "$1: $2")
	r.passages = split(text)
	r.NamesHead = expressions().branchHead.MatchString(text)
	r.NamesBinding = expressions().binding.MatchString(text)
	for _, p := range r.passages {
		if !p.code {
			r.Projects = append(r.Projects, projectsIn(p.text())...)
			r.Projects = r.Projects[:min(len(r.Projects), MaxClaims)]
		}
		p.lines = r.takeFrames(p.lines)
		if p.code {
			r.readBlock(p)
		} else {
			r.readProse(p)
		}
	}
	r.dropImplied()
	return r
}

func (r *Reading) add(m Mention) {
	if len(m.Name) > ident.MaxLength || len(m.Other) > ident.MaxLength || len(m.Path) > 4*ident.MaxLength {
		return
	}
	m.Path = cleanPath(m.Path)
	id := string(m.Kind) + " " + m.String()
	if m.Kind == cases.VersionClaim || m.Kind == cases.OptionClaim {
		id += " " + strings.ToLower(m.Owner)
	}
	switch i, ok := r.seen[id]; {
	case ok && m.Firm && (!r.Mentions[i].Firm || m.Beside != ""):
		m.Accused = m.Accused || r.Mentions[i].Firm && r.Mentions[i].Accused
		r.Mentions[i] = m
	case ok && m.Firm && m.Accused && !r.Mentions[i].Accused:
		m.Beside = r.Mentions[i].Beside
		r.Mentions[i] = m
	case ok:
	case len(r.Mentions) >= MaxClaims:
		r.Cut = true
	default:
		r.seen[id] = len(r.Mentions)
		r.Mentions = append(r.Mentions, m)
	}
}

// ProseWords yields the identifiers outside blocks of code, as [ident.All] does.
func (r *Reading) ProseWords() iter.Seq[string] {
	return func(yield func(string) bool) {
		for _, p := range r.passages {
			if p.code {
				continue
			}
			for _, word := range ident.All([]byte(p.text())) {
				if !yield(string(word)) {
					return
				}
			}
		}
	}
}

func cleanPath(cited string) string {
	if cited == "" {
		return ""
	}
	cited = path.Clean(strings.ReplaceAll(cited, `\`, "/"))
	for strings.HasPrefix(cited, "../") {
		cited = cited[len("../"):]
	}
	return cited
}

// dropImplied removes a bare name that is also claimed as a function.
func (r *Reading) dropImplied() {
	functions := map[string]bool{}
	for _, m := range r.Mentions {
		if m.Kind == cases.FunctionClaim {
			functions[m.Name] = true
		}
	}
	r.Mentions = slices.DeleteFunc(r.Mentions, func(m Mention) bool {
		return m.Kind == cases.NameClaim && m.Path == "" && functions[m.Name]
	})
	r.seen = nil
}
