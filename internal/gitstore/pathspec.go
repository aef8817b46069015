package gitstore

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A Pathspec is a [Filter] written as git's pathspecs.
type Pathspec struct{ include, exclude []pattern }

type pattern struct {
	stem    string // the literal start of every match
	matches *regexp.Regexp
	whole   bool // if it matches a folder, it matches all below
}

// ParsePathspec parses pathspecs, relative to the top of the repository. A
// folder stands for all below it, * and ? match slashes too, and the magic words
// are exclude (or :! and :^), glob, icase, literal and top. Without a pathspec
// that includes, every path is included.
func ParsePathspec(specs ...string) (*Pathspec, error) {
	p := new(Pathspec)
	for _, spec := range specs {
		if err := p.add(spec); err != nil {
			return nil, fmt.Errorf("parse pathspec %q: %w", spec, err)
		}
	}
	return p, nil
}

func (p *Pathspec) add(spec string) error {
	magic, text := cutMagic(spec)
	for _, word := range magic {
		if !slices.Contains([]string{"exclude", "glob", "icase", "literal", "top"}, word) {
			return fmt.Errorf("unsupported magic %q", word)
		}
	}
	if text = path.Clean(text); text == ".." || strings.HasPrefix(text, "../") || text[0] == '/' {
		return fmt.Errorf("%q is not a path from the top of the repository", text)
	}
	pat := pattern{stem: text, whole: true}
	expr := regexp.QuoteMeta(text) + "(/.*)?"
	if i := strings.IndexAny(text, `*?[\`); i >= 0 && !slices.Contains(magic, "literal") {
		pat.stem, pat.whole = text[:i], false
		expr += "|" + wildcardExpr(text, slices.Contains(magic, "glob"))
	}
	if text == "." {
		pat.stem, expr = "", ".*"
	}
	if slices.Contains(magic, "icase") {
		pat.stem, expr = "", "(?i)"+expr
	}
	var err error
	pat.matches, err = regexp.Compile("(?s)^(?:" + expr + ")$")
	if slices.Contains(magic, "exclude") {
		p.exclude = append(p.exclude, pat)
	} else {
		p.include = append(p.include, pat)
	}
	return err
}

func cutMagic(spec string) (magic []string, text string) {
	if rest, ok := strings.CutPrefix(spec, ":("); ok {
		words, text, _ := strings.Cut(rest, ")")
		return strings.Split(words, ","), text
	}
	rest, ok := strings.CutPrefix(spec, ":")
	if !ok {
		return nil, spec
	}
	text = strings.TrimLeft(rest, "!^/")
	if strings.ContainsAny(rest[:len(rest)-len(text)], "!^") {
		magic = []string{"exclude"}
	}
	return magic, strings.TrimPrefix(text, ":")
}

// wildcardExpr translates wildcards to a regular expression. Under glob only **
// crosses slashes.
func wildcardExpr(text string, glob bool) string {
	anyChar := "."
	if glob {
		anyChar = "[^/]"
	}
	var expr strings.Builder
	for i := 0; i < len(text); i++ {
		rest := text[i:]
		startsName := glob && (i == 0 || text[i-1] == '/')
		switch end := strings.IndexByte(rest, ']'); {
		case startsName && strings.HasPrefix(rest, "**/"):
			expr.WriteString("(.*/)?")
			i += 2
		case startsName && rest == "**":
			expr.WriteString(".*")
		case rest[0] == '*':
			expr.WriteString(anyChar + "*")
		case rest[0] == '?':
			expr.WriteString(anyChar)
		case rest[0] == '[' && end > 1:
			expr.WriteString(strings.Replace(rest[:end+1], "[!", "[^", 1))
			i += end
		case rest[0] == '\\' && len(rest) > 1:
			expr.WriteString(regexp.QuoteMeta(rest[1:2]))
			i++
		default:
			expr.WriteString(regexp.QuoteMeta(rest[:1]))
		}
	}
	return expr.String()
}

// Match implements [Filter].
func (p *Pathspec) Match(path string) bool {
	matches := func(pat pattern) bool { return pat.matches.MatchString(path) }
	return (len(p.include) == 0 || slices.ContainsFunc(p.include, matches)) && !slices.ContainsFunc(p.exclude, matches)
}

// Descend implements [Filter].
func (p *Pathspec) Descend(dir string) bool {
	covers := func(pat pattern) bool { return pat.whole && pat.matches.MatchString(dir) }
	reaches := func(pat pattern) bool {
		return strings.HasPrefix(dir, pat.stem) || strings.HasPrefix(pat.stem, dir+"/")
	}
	return (len(p.include) == 0 || slices.ContainsFunc(p.include, reaches)) && !slices.ContainsFunc(p.exclude, covers)
}
