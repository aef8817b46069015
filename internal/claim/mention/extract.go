package mention

import (
	"cmp"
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

// readBlock reads code or output: whose it is, and what it quotes.
func (r *Reading) readBlock(p passage) {
	re, text := expressions(), p.text()
	r.readVersions(text, false)
	commands := r.readCommands(p.lines, !re.remedy.MatchString(p.heading) && !re.proposal.MatchString(p.leadIn()))
	cited := attribution(p)
	accused := re.accusation.MatchString(p.lead) || re.accusation.MatchString(p.heading) && cited.Path != ""
	patch := ident.Among(p.language, "diff patch") || strings.Contains(text, "\n+++ ") || strings.Contains(text, "\n@@ ") || strings.HasPrefix(text, "@@ ")
	proposed := patch || re.remedy.MatchString(p.heading) || re.remedy.MatchString(p.lead) || re.proposal.MatchString(p.leadIn()) || re.remedy.MatchString(p.lines[0])
	runnable := commands || re.program.MatchString(text) || ident.Among(p.language, "sh bash shell console zsh powershell http")
	own := runnable || re.reproduction.MatchString(p.leadIn()) || re.reproduction.MatchString(p.heading) && !accused
	r.hasProgram = r.hasProgram || runnable && !patch

	ours := (cited.Path != "" || accused) && !proposed && !own
	if !ours {
		r.noteOwnNames(text, proposed)
	}
	if cited.Kind != "" {
		cited.Firm = ours
		r.add(cited)
	}
	if quote := tellingLines(p.lines, patch); len(quote) > 0 && !runnable && strings.ContainsAny(text, ";{=(") {
		exact := !re.paraphrase.MatchString(p.lead) && !re.paraphrase.MatchString(text)
		r.add(Mention{
			Kind: cases.QuoteClaim, Path: cited.Path, Quote: quote, Code: text[:min(len(text), maxQuoteSize)],
			Firm: exact && !proposed && !own, Accused: accused, Projects: projectsIn(p.lead),
		})
	}
}

func (r *Reading) noteOwnNames(code string, proposed bool) {
	for _, word := range ident.All([]byte(code)) {
		r.Written[ident.KeyOf(word)] = true
		if proposed {
			r.Coined[ident.KeyOf(word)] = true
		}
	}
	for _, match := range expressions().definition.FindAllStringSubmatch(code, -1) {
		r.Coined[ident.KeyOf(cmp.Or(match[1:]...))] = true
	}
}

// attribution returns the file that a block is said to come from: in a comment
// at its top, or else as the only one in the prose before it. The latter has no
// kind, since it was claimed there already.
func attribution(p passage) Mention {
	top := strings.TrimSpace(p.lines[0])
	if !strings.HasPrefix(top, "//") && !strings.HasPrefix(top, "/*") && !strings.HasPrefix(top, "# ") {
		top = ""
	}
	for _, text := range []string{top, p.lead} {
		files := slices.DeleteFunc(references(text), func(ref reference) bool { return ref.Path == "" })
		if len(files) > 0 && !slices.ContainsFunc(files, func(ref reference) bool { return ref.Path != files[0].Path }) {
			if m := files[0].Mention; text == top {
				return m
			}
			return Mention{Path: files[0].Path}
		}
	}
	return Mention{}
}
