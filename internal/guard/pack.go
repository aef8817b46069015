package guard

import (
	"embed"
	"errors"
	"fmt"
	"slices"
	"sync"

	"docket/internal/symbols"
	"docket/internal/yamlfile"
)

//go:embed packs/*.yaml
var builtinPacks embed.FS

// A pack is a file of rules, as docs/guards.md describes it.
type pack struct {
	Languages []symbols.Language `yaml:"languages"`
	Exits     []string           `yaml:"exits"`
	Failures  []string           `yaml:"failures"`
	Guards    []rule             `yaml:"guards"`
}

// A rule gives a class and a weight to the code that any of its lists matches.
type rule struct {
	Class  Class `yaml:"class"`
	Weight int   `yaml:"weight"`

	Match    []string `yaml:"match"`
	Asserts  string   `yaml:"asserts"`
	Argument bool     `yaml:"argument"`

	Calls  []string `yaml:"calls"`
	Words  []string `yaml:"words"`
	When   []shape  `yaml:"when"`
	Errors []string `yaml:"errors"`
}

func (r *rule) rating() rating { return rating{r.Class, r.Weight} }

// A shape is the form of a clause.
type shape string

const (
	flag     shape = "flag"     // a value, or its negation
	call     shape = "call"     // the result of a call, or that compared with a constant
	equality shape = "equality" // == or !=
	order    shape = "order"    // <, <=, > or >=
	sum      shape = "sum"      // order, with arithmetic on a side
)

// wholeCondition is the value of asserts for a guard whose first argument must hold.
const wholeCondition = "condition"

func (r *rule) validate() error {
	switch {
	case r.Weight < MinWeight || r.Weight > MaxWeight:
		return fmt.Errorf("give the guard a weight from %d to %d", MinWeight, MaxWeight)
	case len(r.Match)+len(r.Calls)+len(r.Words)+len(r.Errors) == 0:
		return errors.New("the guard matches nothing; give it match, calls, words or errors")
	case r.Class == "" && (r.Asserts == "" || len(r.Calls)+len(r.Words)+len(r.Errors) > 0):
		return errors.New("give the guard a class")
	case !slices.Contains([]string{"", wholeCondition, "==", "!=", "<", "<=", ">", ">="}, r.Asserts):
		return fmt.Errorf("asserts is %q; use %s or a comparison such as \"==\"", r.Asserts, wholeCondition)
	}
	for _, s := range r.When {
		if shapes := []shape{flag, call, equality, order, sum}; !slices.Contains(shapes, s) {
			return fmt.Errorf("when has %q; use any of %v", s, shapes)
		}
	}
	for _, pattern := range r.Match {
		if tokens := symbols.Tokens(symbols.Unknown, []byte(pattern)); len(tokens) == 0 || tokens[0].Kind != symbols.Word {
			return fmt.Errorf("match has %q; start it with a name", pattern)
		}
	}
	for _, word := range slices.Concat(r.Calls, r.Words, r.Errors) {
		if !isWordPattern(word) {
			return fmt.Errorf("%q is no word; use letters, digits and _, with * only at an end", word)
		}
	}
	return nil
}

func parsePack(name string, data []byte) (*pack, error) {
	var p pack
	lines, err := yamlfile.DecodeLines(name, data, &p)
	if err != nil {
		return nil, err
	}
	if len(p.Guards)+len(p.Exits)+len(p.Failures) == 0 {
		return nil, &yamlfile.Error{Name: name, Err: errors.New("the pack is empty; list rules under guards")}
	}
	for i := range p.Guards {
		if err := p.Guards[i].validate(); err != nil {
			return nil, &yamlfile.Error{Name: name, Line: lines[fmt.Sprintf("guards[%d]", i)], Err: err}
		}
	}
	return &p, nil
}

// builtinPack panics on a fault, which only a change to the embedded files can cause.
func builtinPack(name string) *pack {
	data, err := builtinPacks.ReadFile("packs/" + name + ".yaml")
	if err != nil {
		panic(err)
	}
	p, err := parsePack(name, data)
	if err != nil {
		panic(err)
	}
	return p
}

// A Set holds the rules for every language. It is safe for concurrent use.
type Set struct {
	rules map[symbols.Language]func() *ruleset
}

// Builtin returns the built-in packs. Each is parsed when it is first needed.
func Builtin() *Set { return newSet(nil) }

// Load returns the built-in packs together with the packs in the given files.
func Load(paths ...string) (*Set, error) {
	var own []*pack
	for _, path := range paths {
		data, err := yamlfile.ReadFile(path)
		if err != nil {
			return nil, fmt.Errorf("read guard pack: %w", err)
		}
		p, err := parsePack(path, data)
		if err != nil {
			return nil, fmt.Errorf("read guard pack: %w", err)
		}
		own = append(own, p)
	}
	return newSet(own), nil
}

func newSet(own []*pack) *Set {
	set := &Set{rules: map[symbols.Language]func() *ruleset{}}
	common := sync.OnceValue(func() *pack { return builtinPack("common") })
	for _, lang := range symbols.Languages() {
		set.rules[lang] = sync.OnceValue(func() *ruleset {
			packs := slices.DeleteFunc(slices.Clone(own), func(p *pack) bool {
				return len(p.Languages) > 0 && !slices.Contains(p.Languages, lang)
			})
			if lang == symbols.Rust {
				packs = append(packs, builtinPack("solana"))
			}
			return compile(lang, append(packs, builtinPack(lang.String()), common()))
		})
	}
	return set
}
