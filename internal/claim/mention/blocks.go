package mention

import (
	"cmp"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
)

// readBlock reads code or output: whose it is, and what it quotes.
func (r *Reading) readBlock(p passage) {
	re, text := expressions(), p.text()
	r.readVersions(text, false)
	commands := r.readCommands(p.lines, !re.remedy.MatchString(p.heading) && !re.proposal.MatchString(p.leadIn()))
	cited := attribution(p)
	accused := re.accusation.MatchString(p.lead) || re.accusation.MatchString(p.heading) && cited.Path != "" ||
		re.accusation.MatchString(p.heading[strings.LastIndexByte(p.heading, '\n')+1:]) && r.onlyFile() != ""
	patch := ident.Among(p.language, "diff patch") || strings.Contains(text, "\n+++ ") || strings.Contains(text, "\n@@ ") || strings.HasPrefix(text, "@@ ")
	proposed := patch || re.remedy.MatchString(p.heading) || re.remedy.MatchString(p.lead) || re.proposal.MatchString(p.leadIn()) || re.remedy.MatchString(p.lines[0])
	runnable := commands || re.program.MatchString(text) || ident.Among(p.language, "sh bash shell console zsh powershell http")
	// One of the steps to reproduce may be to read the project's code.
	shown := accused || cited.Path != "" && re.inspection.MatchString(p.leadIn())
	own := runnable || re.reproduction.MatchString(strings.ReplaceAll(strings.ToLower(p.leadIn()), "for example", "")) || re.reproduction.MatchString(p.heading) && !shown
	r.hasProgram = r.hasProgram || runnable && !patch

	ours := (cited.Path != "" || accused) && !proposed && !own
	if !ours {
		r.noteOwnNames(text, proposed)
	}
	if cited.Kind != "" {
		cited.Firm = ours
		r.add(cited)
	}
	if quote := tellingLines(r.takeGrepLines(p.lines, !proposed), patch); len(quote) > 0 && !runnable && strings.ContainsAny(text, ";{=(") {
		exact := !re.paraphrase.MatchString(p.lead) && !re.paraphrase.MatchString(p.lines[0])
		r.add(Mention{
			Kind: cases.QuoteClaim, Path: cited.Path, Line: cited.Line, Last: cited.Last, Beside: r.onlyFile(),
			Quote: quote, Code: text[:min(len(text), maxQuoteSize)], Projects: projectsIn(p.lead),
			Firm: exact && !proposed && !own, Accused: accused, Shortened: re.shortening.MatchString(p.lead) || re.shortening.MatchString(text),
		})
	}
}

// takeGrepLines notes the lines that are quoted as grep -n prints them, and returns the others.
func (r *Reading) takeGrepLines(lines []string, firm bool) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool {
		if !strings.HasSuffix(line, ";") {
			return false
		}
		match := expressions().grepLine.FindStringSubmatch(line)
		if match == nil {
			return false
		}
		if quote := tellingLines(match[3:], false); len(quote) > 0 {
			r.add(Mention{Kind: cases.QuoteClaim, Path: match[1], Line: atoi(match[2]), Quote: quote, Code: match[3], Firm: firm})
		}
		return true
	})
}

// onlyFile returns the file that the report has cited so far, if it is just one.
func (r *Reading) onlyFile() (cited string) {
	for _, m := range r.Mentions {
		if cited = cmp.Or(cited, m.Path); m.Path != "" && m.Path != cited {
			return ""
		}
	}
	return cited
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
// kind, since it was claimed there already, and has a line only if it is a caption.
func attribution(p passage) Mention {
	top := strings.TrimSpace(p.lines[0])
	if strings.HasPrefix(top, "//") || strings.HasPrefix(top, "/*") || strings.HasPrefix(top, "# ") {
		if file, ok := only(joinedReferences(top), reference.isFile); ok {
			return file.Mention
		}
	}
	refs := joinedReferences(p.lead)
	file, ok := only(refs, reference.isFile)
	if !ok {
		return Mention{}
	}
	// In "a.c:10 calls this:", the line is not that of the block.
	if len(refs) == 1 && file.Owner == "" && strings.Trim(p.lead[file.end:], "`*:) ") == "" {
		return Mention{Path: file.Path, Line: file.Line, Last: file.Last}
	}
	return Mention{Path: file.Path}
}

// joinedReferences returns the references of a text, each file with its line.
func joinedReferences(text string) []reference {
	p := paragraph{text: text, refs: references(text)}
	p.joinLines()
	return p.refs
}
