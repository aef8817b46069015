package history

import (
	"fmt"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"docket/internal/gitstore"
	"docket/internal/history/inputs"
	"docket/internal/rank"
)

// Limits on the options.
const (
	MaxLimit        = 10_000 // of each of the [Limits]
	maxValueBytes   = 1024
	maxPatternRunes = 200 // of the keywords and the program id
)

// DefaultOut is the run directory where none is named.
const DefaultOut = "audit_1/bootstrap"

// Limits tune the volume of a report.
type Limits struct {
	// Cap is the most rows of a list that history.md shows.
	Cap int `json:"cap"`
	// Small is the most changed lines of a commit with ADDED-QUIET rows.
	Small int `json:"small"`
	// FixCeiling is the most changed lines of a commit with ADDED rows.
	FixCeiling int `json:"fix_ceiling"`
}

// DefaultLimits returns the limits for a user who names none.
func DefaultLimits() Limits { return Limits{Cap: 60, Small: 40, FixCeiling: 300} }

// Options say what to collect. Each field that a flag sets is named after it.
type Options struct {
	Dir   string // what relative paths start from; "" is the current folder
	Repo  string // the top level of a repository, or a bare one
	Pin   string // "" is HEAD
	Paths []string
	// Out is the run directory. Its own audit does not count as an earlier one.
	Out string

	Parent      string // an https URL or a folder
	ParentPaths []string
	Import      string // the commit that brought the parent's code in

	Vulns      []string        // files and https URLs
	Known      []rank.Advisory // to tie to commits, beside those in Vulns
	ProgramID  string
	AuditMemDB string

	Keywords string   // an alternation, added to the built-in keywords
	Packs    []string // files of guard rules, added to the built-in packs
	Limits
	Offline bool

	Workers int                 // 0 suits the machine; the report does not depend on it
	HTTP    *http.Client        // may be nil
	Getenv  func(string) string // nil is an empty environment
}

func (o *Options) getenv(name string) string {
	if o.Getenv == nil {
		return ""
	}
	return o.Getenv(name)
}

func (o *Options) path(name string) string {
	if filepath.IsAbs(name) {
		return name
	}
	return filepath.Join(o.Dir, name)
}

func (o *Options) check() error {
	type flag struct {
		name   string
		values []string
		check  func(string) error
	}
	given := func(value string) []string {
		return slices.DeleteFunc([]string{value}, func(s string) bool { return s == "" })
	}
	anything := func(string) error { return nil }
	for _, f := range []flag{
		{"repo", given(o.Repo), anything},
		{"out", given(o.Out), anything},
		{"audit-mem-db", given(o.AuditMemDB), anything},
		{"pin", given(o.Pin), checkRevision},
		{"import", given(o.Import), checkRevision},
		{"paths", o.Paths, checkPathspec},
		{"parent-paths", o.ParentPaths, checkPathspec},
		{"parent", given(o.Parent), inputs.CheckSource},
		{"vulns", o.Vulns, inputs.CheckSource},
		{"keywords", given(o.Keywords), checkShort},
		{"program-id", given(o.ProgramID), checkShort},
	} {
		for _, value := range f.values {
			err := checkValue(value)
			if err == nil {
				err = f.check(value)
			}
			if err != nil {
				return fmt.Errorf("--%s: %w", f.name, err)
			}
		}
	}
	if min(o.Cap, o.Small, o.FixCeiling) < 0 || max(o.Cap, o.Small, o.FixCeiling) > MaxLimit {
		return fmt.Errorf("--cap, --small and --fix-ceiling take a number from 0 to %d", MaxLimit)
	}
	return nil
}

// checkValue does not repeat the value, which may hold a credential.
func checkValue(value string) error {
	if value == "" || len(value) > maxValueBytes || strings.ContainsFunc(value, unicode.IsControl) {
		return fmt.Errorf("want 1 to %d bytes without control characters", maxValueBytes)
	}
	return nil
}

func checkShort(value string) error {
	if utf8.RuneCountInString(value) > maxPatternRunes {
		return fmt.Errorf("want at most %d characters", maxPatternRunes)
	}
	return nil
}

func checkRevision(revision string) error {
	if strings.HasPrefix(revision, "-") {
		return fmt.Errorf("%q is not a revision", revision)
	}
	return nil
}

func checkPathspec(spec string) error {
	_, err := gitstore.ParsePathspec(spec)
	return err
}
