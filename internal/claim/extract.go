package claim

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/symbols"
)

// MaxClaims is the most claims that are checked in one report.
const MaxClaims = 300

// A mention is something that a report says, before anyone has looked at the
// repository. It may turn out to be about another project.
type mention struct {
	kind cases.ClaimKind
	// name is a function or other name, an option, a version or a commit.
	name string
	// other is the function that a call goes to, or the far end of a range.
	other      string
	path       string
	line, last int
	// quote holds the telling lines of quoted code, as [squeeze] leaves them.
	quote []string
	// code is that code as it was written.
	code string
	// owner is what the report says that it belongs to: the program before an
	// option, the product before a version, or the repository in a link.
	owner string
	// revision is the one that a link names.
	revision string
	// projects are the other projects that its paragraph may be about.
	projects []string
	// sentence is the prose that it stands in.
	sentence string
	// beside is the one file that a function's sentence cites, if it is not
	// plainly said to be in it.
	beside string
	// accused is set for a quote that is given as the vulnerable code.
	accused bool
	// firm is set if the report states it as a fact about the present code.
	firm bool
	// member is set for a name that was written after its class or package.
	member bool
}

// String words the claim.
func (m mention) String() string {
	place := m.path
	if m.line > 0 {
		place += ":" + strconv.Itoa(m.line)
	}
	if m.last > m.line {
		place += "-" + strconv.Itoa(m.last)
	}
	what := m.name
	switch m.kind {
	case cases.FunctionClaim, cases.FrameClaim:
		if what != "" {
			what += "()"
		}
	case cases.CallClaim:
		what = fmt.Sprintf("%s() calls %s()", m.name, m.other)
	case cases.QuoteClaim:
		what = `"` + escape.Truncate(strings.Join(strings.Fields(m.code), " "), 60) + `"`
	case cases.VersionClaim:
		what = strings.TrimSuffix(m.name+" to "+m.other, " to ")
	default:
	}
	if what != "" && place != "" {
		return what + " in " + place
	}
	return what + place
}

// A reading is all that a report's text gives.
type reading struct {
	passages []passage
	mentions []mention
	// seen finds a mention by its kind and words.
	seen map[string]int
	// written holds the names in the reporter's own code, and coined those among
	// them that the reporter defines or proposes.
	written, coined map[key]bool
	// projects are the words in all of its prose that may name another project.
	projects []string
	// hasProgram is set if there is code or a command to run.
	hasProgram bool
	// namesHead is set if the report speaks of the development branch.
	namesHead bool
	// namesBinding is set if it speaks of using the project from another language.
	namesBinding bool
	// cut is set if there was more text, or there were more claims, than the limit.
	cut bool
}

// extract finds the claims in a text.
func extract(text string) *reading {
	r := &reading{seen: map[string]int{}, written: map[key]bool{}, coined: map[key]bool{}, cut: len(text) > MaxTextSize}
	text = text[:min(len(text), MaxTextSize)]
	// Editors and mail programs put these in place of what was typed.
	text = strings.NewReplacer("\r\n", "\n", "\u00a0", " ", "\u200b", "", `\_`, "_", "’", "'").Replace(text)
	text = expressions().color.ReplaceAllString(text, "") // pasted from a terminal
	r.passages = split(text)
	r.namesHead = expressions().branchHead.MatchString(text)
	r.namesBinding = expressions().binding.MatchString(text)
	for _, p := range r.passages {
		if !p.code {
			r.projects = append(r.projects, projectsIn(p.text())...)
			r.projects = r.projects[:min(len(r.projects), MaxClaims)]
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

func (r *reading) add(m mention) {
	if len(m.name) > maxName || len(m.other) > maxName || len(m.path) > 4*maxName {
		return
	}
	m.path = cleanPath(m.path)
	id := string(m.kind) + " " + m.String()
	if m.kind == cases.VersionClaim || m.kind == cases.OptionClaim {
		id += " " + strings.ToLower(m.owner)
	}
	switch i, ok := r.seen[id]; {
	case ok && m.firm && (!r.mentions[i].firm || m.beside != ""):
		r.mentions[i] = m
	case ok:
	case len(r.mentions) >= MaxClaims:
		r.cut = true
	default:
		r.seen[id] = len(r.mentions)
		r.mentions = append(r.mentions, m)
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
func (r *reading) dropImplied() {
	functions := map[string]bool{}
	for _, m := range r.mentions {
		if m.kind == cases.FunctionClaim {
			functions[m.name] = true
		}
	}
	r.mentions = slices.DeleteFunc(r.mentions, func(m mention) bool {
		return m.kind == cases.NameClaim && m.path == "" && functions[m.name]
	})
	r.seen = nil
}

// readBlock reads code or output: whose it is, and what it quotes.
func (r *reading) readBlock(p passage) {
	re, text := expressions(), p.text()
	r.readVersions(text, false)
	commands := r.readCommands(p.lines, !re.remedy.MatchString(p.heading) && !re.proposal.MatchString(p.leadIn()))
	cited := attribution(p)
	accused := re.accusation.MatchString(p.lead) || re.accusation.MatchString(p.heading) && cited.path != ""
	patch := among(p.language, "diff patch") || strings.Contains(text, "\n+++ ") || strings.Contains(text, "\n@@ ") || strings.HasPrefix(text, "@@ ")
	proposed := patch || re.remedy.MatchString(p.heading) || re.remedy.MatchString(p.lead) || re.proposal.MatchString(p.leadIn()) || re.remedy.MatchString(p.lines[0])
	runnable := commands || re.program.MatchString(text) || among(p.language, "sh bash shell console zsh powershell http")
	own := runnable || re.reproduction.MatchString(p.leadIn()) || re.reproduction.MatchString(p.heading) && !accused
	r.hasProgram = r.hasProgram || runnable && !patch

	ours := (cited.path != "" || accused) && !proposed && !own
	if !ours {
		r.noteOwnNames(text, proposed)
	}
	if cited.kind != "" {
		cited.firm = ours
		r.add(cited)
	}
	if quote := tellingLines(p.lines, patch); len(quote) > 0 && !runnable && strings.ContainsAny(text, ";{=(") {
		exact := !re.paraphrase.MatchString(p.lead) && !re.paraphrase.MatchString(text)
		r.add(mention{
			kind: cases.QuoteClaim, path: cited.path, quote: quote, code: text[:min(len(text), maxQuoteSize)],
			firm: exact && !proposed && !own, accused: accused, projects: projectsIn(p.lead),
		})
	}
}

func (r *reading) noteOwnNames(code string, proposed bool) {
	for _, word := range words([]byte(code)) {
		r.written[keyOf(word)] = true
		if proposed {
			r.coined[keyOf(word)] = true
		}
	}
	for _, match := range expressions().definition.FindAllStringSubmatch(code, -1) {
		r.coined[keyOf(cmp.Or(match[1:]...))] = true
	}
}

// attribution returns the file that a block is said to come from: in a comment
// at its top, or else as the only one in the prose before it. The latter has no
// kind, since it was claimed there already.
func attribution(p passage) mention {
	top := strings.TrimSpace(p.lines[0])
	if !strings.HasPrefix(top, "//") && !strings.HasPrefix(top, "/*") && !strings.HasPrefix(top, "# ") {
		top = ""
	}
	for _, text := range []string{top, p.lead} {
		files := slices.DeleteFunc(references(text), func(ref reference) bool { return ref.path == "" })
		if len(files) > 0 && !slices.ContainsFunc(files, func(ref reference) bool { return ref.path != files[0].path }) {
			if m := files[0].mention; text == top {
				return m
			}
			return mention{path: files[0].path}
		}
	}
	return mention{}
}

const (
	maxQuoteLines = 60
	maxQuoteSize  = 16 << 10
	// minTelling is the length below which a line could stand anywhere.
	minTelling = 10
)

// tellingLines returns the lines of a quote that could identify it. Of a patch
// it takes the old side.
func tellingLines(lines []string, patch bool) []string {
	var telling []string
	for _, line := range lines {
		if patch {
			if !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "-") || strings.HasPrefix(line, "---") {
				continue
			}
			line = line[1:]
		}
		line = expressions().numbering.ReplaceAllString(line, "")
		if line = tellingPart(line); line != "" && len(telling) < maxQuoteLines && !slices.Contains(telling, line) {
			telling = append(telling, line)
		}
	}
	return telling
}

// tellingPart squeezes a line and drops its comment, which reporters add freely.
// It returns "" if too little is left.
func tellingPart(line string) string {
	line = " " + strings.TrimSpace(line)
	for _, marker := range []string{" //", ";//", "/*", " # ", "<--", " <- ", "←"} {
		line, _, _ = strings.Cut(line, marker)
	}
	if strings.HasPrefix(line, " * ") || strings.Contains(line, "...") || strings.Contains(line, "…") {
		return ""
	}
	if line = squeeze(line); len(line) < minTelling || len(line) > 4*maxName {
		return ""
	}
	return line
}

// squeeze removes what layout changes: white space, and braces.
func squeeze(line string) string { return string(appendSqueezed(nil, []byte(line))) }

func appendSqueezed(out, line []byte) []byte {
	for _, c := range line {
		if c > ' ' && c != '{' && c != '}' {
			out = append(out, c)
		}
	}
	return out
}

// defines returns the functions that quoted code defines.
func (m mention) defines(language symbols.Language) []symbols.Function {
	lines := strings.Split(m.code, "\n")
	for i, line := range lines {
		lines[i] = expressions().numbering.ReplaceAllString(line, "")
	}
	return symbols.Functions(language, []byte(strings.Join(lines, "\n")))
}
