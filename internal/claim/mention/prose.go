package mention

import (
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
)

// A reference is a file, line, name, option or link in a paragraph.
type reference struct {
	Mention
	start, end int
	// nth counts the sentences before its own.
	nth int
}

func (ref reference) isFile() bool { return ref.Path != "" }
func (ref reference) isLine() bool { return ref.Kind == cases.LineClaim && ref.Path == "" }
func (ref reference) isName() bool {
	return ref.Kind == cases.FunctionClaim || ref.Kind == cases.NameClaim
}

// UnboundedCalls are functions that reports name without marking them as code,
// and that code calls by name or not at all.
const UnboundedCalls = "strcpy strcat sprintf vsprintf strncpy strncat sscanf alloca popen wcscpy strtok"

// LibraryCalls are so well known that a project's own version is not what a
// report means.
const LibraryCalls = UnboundedCalls + " main malloc calloc realloc free strdup strlen strcmp strncmp memcpy memmove memset memcmp snprintf printf fprintf open close read write fopen fclose send recv connect socket system gets exit abort assert"

const maxParagraphWords = 20_000

// references returns the references of a text, in order.
func references(text string) []reference {
	pattern := expressions().reference
	var refs []reference
	for _, match := range pattern.FindAllStringSubmatchIndex(text, maxParagraphWords) {
		group := func(name string) string {
			if i := 2 * pattern.SubexpIndex(name); match[i] >= 0 {
				return text[match[i]:match[i+1]]
			}
			return ""
		}
		ref := reference{start: match[0], end: match[1]}
		switch {
		case group("name") != "":
			ref.end = ref.start + len(group("name"))
			ref.Mention = nameAt(text, ref.start, ref.end)
		case group("link") != "":
			ref.Mention = parseLink(group("link"))
		case group("path") != "":
			ref.Mention = fileMention(group("path"), group("line"), group("last"))
		case group("capsPath") != "":
			ref.Mention = fileMention(group("capsPath"), group("capsLine"), group("capsLast"))
		case group("at") != "":
			ref.Mention = fileMention("", group("at"), group("to"))
		default:
			ref.Mention = Mention{Kind: cases.OptionClaim, Name: group("option")}
		}
		if ref.isLine() && strings.HasSuffix(text[:ref.end], ".") {
			ref.end-- // the end of the sentence keeps it from what follows
		}
		if ref.Kind != "" {
			refs = append(refs, ref)
		}
	}
	return refs
}

func fileMention(path, line, last string) Mention {
	m := Mention{Kind: cases.FileClaim, Path: path, Line: atoi(line), Last: atoi(last)}
	if m.Line > 0 {
		m.Kind = cases.LineClaim
	}
	return m
}

// parseLink reads a link to a file or a commit on a forge.
func parseLink(link string) Mention {
	match := expressions().link.FindStringSubmatch(strings.TrimRight(link, ".,;:*"))
	switch {
	case match == nil:
		return Mention{}
	case match[2] != "blob":
		if hash, _, _ := strings.Cut(match[3], "."); IsHash(hash) && !strings.Contains(link, "/pull/") {
			return Mention{Kind: cases.CommitClaim, Name: hash, Owner: match[1]}
		}
		return Mention{}
	case match[4] == "":
		return Mention{}
	}
	m := fileMention(match[4], match[5], match[6])
	m.Owner, m.Revision = match[1], match[3]
	return m
}

// IsHash reports whether a word looks like the id of a commit, and not like a
// number or an English word.
func IsHash(text string) bool {
	return len(text) >= 7 && strings.Trim(text, "0123456789abcdef") == "" && strings.ContainsAny(text, "abcdef") && strings.ContainsAny(text, "0123456789")
}

// nameAt returns the mention that a word makes, which has no kind if it is English.
func nameAt(text string, start, end int) Mention {
	whole := text[start:end]
	name := whole[strings.LastIndexAny(whole, ".:>#")+1:]
	before, after := tail(text[:start], 24), text[end:min(len(text), end+24)]
	if len(name) < 3 || ident.IsDigit(whole[0]) || strings.HasSuffix(before, "/") || strings.HasPrefix(after, "/") || strings.HasPrefix(after, "@") {
		return Mention{}
	}
	quoted := strings.HasSuffix(before, "`") && strings.HasPrefix(after, "`")
	called := strings.HasPrefix(after, "(") && (ident.Compound(name) || strings.HasPrefix(after, "()") || strings.HasSuffix(before, "`"))
	m := Mention{Name: name, Member: name != whole}
	switch {
	case called || ident.Among(name, UnboundedCalls), (quoted || ident.Compound(name)) && saysFunction(before, after):
		m.Kind = cases.FunctionClaim
	case strings.Trim(name[strings.IndexByte(name, '_')+1:], "0123456789") == "": // as in x86_64
	case ident.Compound(name) && (quoted || strings.Contains(name, "_") || m.Member && ident.IsUpper(whole[0])):
		m.Kind = cases.NameClaim
	}
	return m
}

func saysFunction(before, after string) bool {
	before, after = strings.ToLower(strings.TrimRight(before, "`*'\": ")), strings.TrimLeft(after, "`*'\" ")
	return slices.ContainsFunc([]string{"function", "method"}, func(word string) bool {
		return strings.HasSuffix(before, word) || strings.HasPrefix(after, word) && !strings.HasPrefix(after, word+" pointer")
	})
}

// A paragraph is prose with its references.
type paragraph struct {
	text string
	refs []reference
}

func (r *Reading) readProse(p passage) {
	re := expressions()
	para := paragraph{text: p.text()}
	para.refs = references(para.text)
	para.weigh(!re.remedy.MatchString(p.heading), projectsIn(p.lead+"\n"+para.text))
	r.readVersions(para.text, true)
	r.readCommits(para.text)
	firm := !re.remedy.MatchString(p.heading) && !re.hedge.MatchString(para.text)
	for i, span := range strings.Split(para.text, "`") {
		if i%2 == 1 && r.readCommands([]string{span}, firm) {
			r.hasProgram = true
		}
	}
	for _, line := range p.lines {
		if !strings.Contains(line, "`") && strings.Contains(line, "://") && r.readCommands([]string{line}, firm) {
			r.hasProgram = true
		}
	}
	para.joinLines()
	para.noteNeighbours()
	for _, m := range slices.Concat(para.claims(), para.unboundedCallClaims()) {
		r.add(m)
	}
}

// projectsIn returns words of a text that may name another project.
func projectsIn(text string) []string {
	const most = 16
	return slices.DeleteFunc(expressions().otherProject.FindAllString(text, most), func(word string) bool {
		return ident.Among(strings.ToLower(word), "library libraries libs")
	})
}

// NamesProject reports whether a word is of the kind that names a library.
func NamesProject(word string) bool { return expressions().otherProject.MatchString(word) }

// between returns the words and marks that separate two references, each with a
// space after it, without Markdown and arguments. A long stretch gives "…".
func (p *paragraph) between(a, b reference) string {
	const longest = 80
	text := p.text[a.end:b.start]
	if len(text) > longest {
		return "…"
	}
	if _, rest, closed := strings.Cut(text, ")"); a.isName() && closed && text[0] == '(' {
		text = rest
	}
	var out strings.Builder
	spaced := strings.NewReplacer("(", " ( ", ")", " ) ", ",", " , ", ":", " : ", "\n", " ¶ ").Replace(strings.ToLower(text))
	fields := strings.FieldsFunc(spaced, func(c rune) bool { return strings.ContainsRune(" \t`*\"'[]~-", c) })
	labelled := len(fields) > 0 && fields[len(fields)-1] == ":" || b.isLine() || expressions().listItem.MatchString(text[strings.LastIndexByte(text, '\n')+1:])
	for _, field := range fields {
		switch {
		case field != "¶":
			out.WriteString(field + " ")
		case labelled: // any other line break is only wrapping
			out.WriteString("\n ")
		}
	}
	return out.String()
}

// joinLines gives each "line N" to the file that it belongs to.
func (p *paragraph) joinLines() {
	re := expressions()
	var joined []reference
	for i, ref := range p.refs {
		if !ref.isLine() {
			joined = append(joined, ref)
			continue
		}
		var file *reference
		switch n := len(joined); {
		case i+1 < len(p.refs) && p.refs[i+1].isFile() && re.lineToFile.MatchString(p.between(ref, p.refs[i+1])):
			file = &p.refs[i+1]
			file.start = ref.start
		case n == 0 || !re.toLine.MatchString(p.between(joined[n-1], ref)):
		case joined[n-1].isFile():
			file, joined[n-1].end = &joined[n-1], ref.end
		case n > 1 && joined[n-2].isFile() && joined[n-1].isName() && re.fileToName.MatchString(p.between(joined[n-2], joined[n-1])):
			file, joined[n-1].end = &joined[n-2], ref.end
		}
		if file != nil && file.Line == 0 && ref.Line > 0 {
			file.Kind, file.Line, file.Last = cases.LineClaim, ref.Line, ref.Last
		}
	}
	p.refs = joined
}

// claims returns what the references claim, alone and in pairs.
func (p *paragraph) claims() []Mention {
	re := expressions()
	files := map[string]bool{}
	for _, ref := range p.refs {
		if ref.isFile() {
			files[ref.Path] = true
		}
	}
	var claims []Mention
	for i := 0; i < len(p.refs); i++ {
		ref := p.refs[i]
		var next reference
		gap := "…"
		if i+1 < len(p.refs) {
			next = p.refs[i+1]
			gap = p.between(ref, next)
		}
		// In a list of several files, a label may belong to the entry above or below.
		sure := len(files) == 1 || !strings.Contains(gap, "\n")
		switch {
		case ref.isName() && next.isFile() && re.nameToFile.MatchString(gap):
			claims = append(claims, placed(ref.Mention, next.Mention, sure))
			i++
			claims = append(claims, p.callFrom(ref, i)...)
		case ref.isFile() && next.isName() && re.fileToName.MatchString(gap):
			claims = append(claims, placed(next.Mention, ref.Mention, sure))
			i++
			claims = append(claims, p.callFrom(next, i)...)
		case ref.Kind == cases.FunctionClaim && next.isName() && re.calledIn.MatchString(gap):
			claims = append(claims, call(next.Mention, ref.Mention))
		case ref.Kind == cases.OptionClaim:
			around := p.text[max(0, ref.start-12):min(len(p.text), ref.end+12)]
			ref.Firm = ref.Firm && (strings.Contains(around, "option") || strings.Contains(around, "flag"))
			claims = append(claims, ref.Mention)
		default:
			claims = append(append(claims, ref.Mention), p.callFrom(ref, i)...)
		}
	}
	return claims
}

// callFrom returns the claim, if the text after reference i makes one, that
// caller calls the function named next.
func (p *paragraph) callFrom(caller reference, i int) []Mention {
	if !caller.isName() || i+1 == len(p.refs) || p.refs[i+1].Kind != cases.FunctionClaim ||
		!expressions().calls.MatchString(p.between(p.refs[i], p.refs[i+1])) {
		return nil
	}
	return []Mention{call(caller.Mention, p.refs[i+1].Mention)}
}

func call(caller, callee Mention) Mention {
	return Mention{Kind: cases.CallClaim, Name: caller.Name, Other: callee.Name, Firm: caller.Firm && callee.Firm}
}

// placed returns the claim that a name is in a file.
func placed(name, file Mention, sure bool) Mention {
	file.Kind, file.Name, file.Member, file.Accused = name.Kind, name.Name, name.Member, name.Accused
	file.Firm, file.Projects = file.Firm && name.Firm && sure, slices.Concat(file.Projects, name.Projects)
	return file
}

func (r *Reading) readCommits(text string) {
	re := expressions()
	matches := re.commit.FindAllStringSubmatchIndex(text, MaxClaims)
	if len(matches) == 0 {
		return
	}
	projects, elsewhere := projectsIn(text), re.elsewhere.MatchString(text) || re.proposal.MatchString(text)
	for _, match := range matches {
		if hash := strings.ToLower(text[match[2]:match[3]]); IsHash(hash) {
			m := Mention{Kind: cases.CommitClaim, Name: hash, Projects: projects, Firm: !elsewhere}
			if !aboutOtherTimes(tail(text[:match[0]], 40)) {
				m.Revision = hash
			}
			r.add(m)
		}
	}
}

// aboutOtherTimes reports whether the words before a version or a commit make it
// something other than where the reporter saw the flaw.
func aboutOtherTimes(before string) bool {
	before = strings.ToLower(before[strings.LastIndexAny(before, "\n,;")+1:])
	return slices.ContainsFunc([]string{"introduc", "fix", "patch", "added", "before", "prior", "since", "not affect", "unaffected", "regress", "upgrade", "< "},
		func(word string) bool { return strings.Contains(before, word) })
}

// readVersions notes the numbers that may be versions. Each one's owner is the
// word before it, or "" if the text only calls it a version.
func (r *Reading) readVersions(text string, prose bool) {
	re := expressions()
	if !strings.Contains(text, ".") {
		return
	}
	for _, match := range re.version.FindAllStringSubmatchIndex(text, MaxClaims) {
		group := func(i int) string { return text[max(0, match[2*i]):max(0, match[2*i+1])] }
		m := Mention{Kind: cases.VersionClaim, Name: group(3), Owner: group(1), Firm: group(4) == ""}
		// A client may call itself anything.
		m.Firm = m.Firm && !strings.Contains(strings.ToLower(tail(text[:match[0]], 16)), "agent")
		if prose && ident.Among(strings.ToLower(m.Owner), versionWords) {
			m.Owner = ""
		}
		if !aboutOtherTimes(tail(text[:match[6]], 40)) {
			m.Revision = m.Name + group(4)
		}
		if m.Owner != "" || prose {
			r.add(m)
		}
	}
	aboutChange := strings.Contains(text, "grad") || strings.Contains(text, "back")
	for _, match := range re.versionRange.FindAllStringSubmatch(text, MaxClaims) {
		if prose {
			r.add(Mention{Kind: cases.VersionClaim, Name: match[2], Other: match[3], Firm: !aboutChange && !strings.EqualFold(match[1], "from")})
		}
	}
}

// versionWords come before a version without saying whose it is.
const versionWords = "version versions release releases tag affected affects tested in on with against of and or to from through since before until than is as at the latest stable current including all for using"
