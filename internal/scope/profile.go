// Package scope decides which vulnerability records concern a project.
//
// [Keywords] select records by name. A [Profile], written in YAML, then reads
// each record for the shape of its flaw and for the roles around it: where the
// dangerous value comes from, and what merely fronts it. Every result quotes
// its evidence. docs/scope.md describes the profile format.
package scope

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"

	"docket/internal/vuln"
	"docket/internal/yamlfile"
)

//go:embed profiles/*.yml
var builtins embed.FS

// A Profile describes the flaws that a project can do something about.
type Profile struct {
	name, digest string
	lexicon      *lexicon
	rules        []rule
	byCWE        map[vuln.CWE][]ruleID
	otherwise    rule
	hearings     sync.Pool
}

// A side is the verdict that a rule speaks for.
type side bool

const (
	inScope    side = true
	outOfScope side = false
)

// A kind tells shapes, which compete, from roles, which add up.
type kind bool

const (
	shapeRule kind = true
	roleRule  kind = false
)

// A ruleID is an index into a profile's rules.
type ruleID int

const noRule ruleID = -1

// A rule is a shape or a role.
type rule struct {
	name, text    string
	side          side
	kind          kind
	weight        int
	needs, unless []ruleID
}

func (r *rule) isRoleOf(s side) bool { return r.kind == roleRule && r.side == s }

// wordCue and hintCue are the cues of a rule's two lists of patterns.
func (id ruleID) wordCue() cueID { return firstRuleCue + 2*cueID(id) }
func (id ruleID) hintCue() cueID { return id.wordCue() + 1 }

func (c cueID) rule() (id ruleID, isHint bool) {
	return ruleID(c-firstRuleCue) / 2, (c-firstRuleCue)%2 == 1
}

// Builtins names the profiles that ship with docket, the default first.
func Builtins() []string { return []string{"project", "tool-arguments"} }

// Source returns the YAML of a built-in profile, for users to copy and edit.
func Source(name string) ([]byte, bool) {
	data, err := builtins.ReadFile("profiles/" + name + ".yml")
	return data, err == nil
}

// Load returns the built-in profile of that name, or else reads the file at
// that path. A fault in the file is a [*yamlfile.Error], which names its line.
func Load(nameOrPath string) (*Profile, error) {
	if data, ok := Source(nameOrPath); ok {
		return parse(nameOrPath, data)
	}
	data, err := yamlfile.ReadFile(nameOrPath)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, fmt.Errorf("load profile: %w: name a YAML file, or one of %s", err, strings.Join(Builtins(), ", "))
	case err != nil:
		return nil, fmt.Errorf("load profile: %w", err)
	}
	return parse(nameOrPath, data)
}

// Name returns the name that the profile gives itself, or else its file's.
func (p *Profile) Name() string { return p.name }

// Digest identifies the profile's rules. Its comments, layout, name and
// summary do not change it.
func (p *Profile) Digest() string { return p.digest }
