package scope

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/vuln"
	"docket/internal/yamlfile"
)

const (
	defaultShapeWeight = 4
	defaultRoleWeight  = 2
	maxWeight          = 100
	maxRules           = 500
)

// A profileSpec is a profile as it is written. The JSON form feeds the digest.
type profileSpec struct {
	Name        string `json:"-"`
	Description string `json:"-"`
	Lists       map[string][]string
	Ignore      []string
	In, Out     []ruleSpec
	Roles       struct{ In, Out []ruleSpec }
	Otherwise   struct {
		Name, Description string
		Candidate         bool
	}
}

type ruleSpec struct {
	Name, Description string
	Words, Hints      []string
	CWEs              []vuln.CWE
	Weight            *int
	Needs, Unless     []string
}

// A placedRule is a rule with what its place in the file says about it.
type placedRule struct {
	ruleSpec
	path string
	side side
	kind kind
}

func (s *profileSpec) rules() []placedRule {
	var rules []placedRule
	place := func(key string, specs []ruleSpec, side side, kind kind) {
		for i, spec := range specs {
			rules = append(rules, placedRule{spec, fmt.Sprintf("%s[%d]", key, i), side, kind})
		}
	}
	place("in", s.In, inScope, shapeRule)
	place("out", s.Out, outOfScope, shapeRule)
	place("roles.in", s.Roles.In, inScope, roleRule)
	place("roles.out", s.Roles.Out, outOfScope, roleRule)
	return rules
}

// A compiler turns a profileSpec into a Profile.
type compiler struct {
	*Profile
	file  string
	lines yamlfile.Lines
}

func parse(file string, data []byte) (*Profile, error) {
	var spec profileSpec
	lines, err := yamlfile.DecodeLines(file, data, &spec)
	if err != nil {
		return nil, err
	}
	canonical, err := json.Marshal(&spec, json.Deterministic(true))
	if err != nil {
		return nil, &yamlfile.Error{Name: file, Err: err}
	}
	sum := sha256.Sum256(canonical)
	c := compiler{file: file, lines: lines, Profile: &Profile{
		name:    cmp.Or(spec.Name, strings.TrimSuffix(filepath.Base(file), filepath.Ext(file))),
		digest:  hex.EncodeToString(sum[:16]),
		lexicon: newEnglishLexicon(),
		byCWE:   map[vuln.CWE][]ruleID{},
		otherwise: rule{
			name: cmp.Or(spec.Otherwise.Name, "other"),
			text: cmp.Or(oneLine(spec.Otherwise.Description), "fits no shape of the profile"),
			side: side(spec.Otherwise.Candidate),
		},
	}}
	if err := c.compile(&spec); err != nil {
		return nil, err
	}
	return c.Profile, nil
}

func (c *compiler) compile(spec *profileSpec) error {
	rules := spec.rules()
	switch {
	case len(spec.In) == 0 && !spec.Otherwise.Candidate:
		return c.errorAt("in", `no record could be a candidate: list a shape under "in"`)
	case len(rules) > maxRules:
		return c.errorAt(rules[maxRules].path, "more than the limit of %d shapes and roles", maxRules)
	}
	if err := c.addLists(spec.Lists); err != nil {
		return err
	}
	if err := c.addPatterns("ignore", cueIgnore, spec.Ignore); err != nil {
		return err
	}
	for _, r := range rules {
		if err := c.addRule(r); err != nil {
			return err
		}
	}
	for id, r := range rules {
		var err error
		if c.rules[id].needs, err = c.resolve(r.path+".needs", r.Needs); err != nil {
			return err
		}
		if c.rules[id].unless, err = c.resolve(r.path+".unless", r.Unless); err != nil {
			return err
		}
	}
	return nil
}

func (c *compiler) addLists(lists map[string][]string) error {
	for _, name := range slices.Sorted(maps.Keys(lists)) {
		for i, text := range lists[name] {
			path := fmt.Sprintf("lists.%s[%d]", name, i)
			if strings.ContainsAny(text, "|$") || strings.Contains(text, "...") {
				return c.errorAt(path, "%q is a pattern, and a list holds plain phrases", text)
			}
			if _, err := c.lexicon.internPhrase(text); err != nil {
				return c.errorAt(path, "%w", err)
			}
		}
	}
	c.lexicon.lists = lists
	return nil
}

func (c *compiler) addPatterns(key string, cue cueID, patterns []string) error {
	for i, text := range patterns {
		if err := c.lexicon.addPattern(cue, text); err != nil {
			return c.errorAt(fmt.Sprintf("%s[%d]", key, i), "%w", err)
		}
	}
	return nil
}

func (c *compiler) addRule(r placedRule) error {
	weight := defaultRoleWeight
	switch {
	case r.Weight != nil:
		weight = *r.Weight
	case r.kind == shapeRule:
		weight = defaultShapeWeight
	}
	switch {
	case r.Name == "" || strings.ContainsFunc(r.Name, func(r rune) bool { return r != '-' && !isWordRune(r) }):
		return c.errorAt(r.path, "a shape or role needs a name of letters, digits and hyphens, not %q", r.Name)
	case r.Name == Rejected || r.Name == c.otherwise.name || c.ruleNamed(r.Name) != noRule:
		return c.errorAt(r.path, "the name %q is taken: choose another", r.Name)
	case len(r.Words)+len(r.Hints)+len(r.CWEs) == 0:
		return c.errorAt(r.path, "%q can match nothing: give it words, hints or cwes", r.Name)
	case weight < 1 || weight > maxWeight:
		return c.errorAt(r.path+".weight", "weight %d is not between 1 and %d", weight, maxWeight)
	}
	id := ruleID(len(c.rules))
	text := cmp.Or(oneLine(r.Description), r.Name)
	c.rules = append(c.rules, rule{name: r.Name, text: text, side: r.side, kind: r.kind, weight: weight})
	for _, cwe := range r.CWEs {
		c.byCWE[cwe] = append(c.byCWE[cwe], id)
	}
	if err := c.addPatterns(r.path+".words", id.wordCue(), r.Words); err != nil {
		return err
	}
	return c.addPatterns(r.path+".hints", id.hintCue(), r.Hints)
}

func (c *compiler) resolve(key string, names []string) ([]ruleID, error) {
	ids := make([]ruleID, len(names))
	for i, name := range names {
		if ids[i] = c.ruleNamed(name); ids[i] == noRule {
			return nil, c.errorAt(fmt.Sprintf("%s[%d]", key, i), "no shape or role is named %q", name)
		}
	}
	return ids, nil
}

func (c *compiler) ruleNamed(name string) ruleID {
	return ruleID(slices.IndexFunc(c.rules, func(r rule) bool { return r.name == name }))
}

func (c *compiler) errorAt(path, format string, args ...any) error {
	return &yamlfile.Error{Name: c.file, Line: c.lines[path], Err: fmt.Errorf(format, args...)}
}

func oneLine(text string) string { return strings.Join(strings.Fields(text), " ") }
