package history

import (
	"fmt"

	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/history/auditmem"
	"docket/internal/history/inputs"
	"docket/internal/history/shown"
	"docket/internal/lineage"
)

// FormatVersion is the version of history.json. Adding a field keeps it.
const FormatVersion = 1

// A Report is all that one run found. Its JSON form is history.json. No list in
// it is capped, and each is in the order of history.md.
type Report struct {
	Version  int           `json:"version"`
	Target   string        `json:"target"`
	Pin      gitstore.ID   `json:"pin"`
	Scope    lineage.Scope `json:"scope"`
	Offline  bool          `json:"offline"`
	Limits   Limits        `json:"limits"`
	Keywords string        `json:"keywords"`

	Shallow        bool             `json:"shallow"`
	CommitsInScope int              `json:"commits_in_scope"`
	Triggers       Triggers         `json:"triggers"`
	Unread         []lineage.Unread `json:"unread"`

	Fixes      []Fix          `json:"likely_fixes"`
	Announced  []Announcement `json:"keyword_commits"`
	Reverts    []Revert       `json:"reverts"`
	Guards     Guards         `json:"guards"`
	Churn      Churn          `json:"churn"`
	Fork       *Fork          `json:"fork"` // nil without a parent
	Provenance Provenance     `json:"provenance"`
	Inputs     []inputs.Input `json:"inputs"`
	Memory     Memory         `json:"audit_mem"`
	Diffs      []Diff         `json:"diffs"`

	// Commits is the pin's whole ancestry, newest first.
	Commits []*Commit `json:"-"`
}

// An Announcement is a commit whose message matches a keyword.
type Announcement struct {
	lineage.CommitRef
	Score int `json:"score"`
}

// A Revert is a commit that says it undoes another.
type Revert struct {
	lineage.CommitRef
	Reverts string `json:"reverts"` // an id as the message gives it, or ""
	Score   int    `json:"score"`
}

// A Tag says which list a guard row belongs to.
type Tag string

// The tags.
const (
	Removed    Tag = "REMOVED"
	AddedQuiet Tag = "ADDED-QUIET" // by a small commit without a keyword
	Added      Tag = "ADDED"       // by a keyword commit
	Changed    Tag = "CHANGED"
)

// A GuardRow is the net effect of one commit on one guard.
type GuardRow struct {
	lineage.CommitRef
	Tag   Tag       `json:"tag"`
	Guard guard.Row `json:"guard"`
	// Size is the commit's added and removed lines in scope.
	Size int `json:"size"`
	// Score orders a long list. It starts from the guard's own.
	Score int `json:"score"`
	// Absent marks a parent's guard that the target lacks at its pin.
	Absent bool `json:"absent,omitzero"`

	commit *Commit
}

// Guards holds the rows of each [Tag].
type Guards struct {
	Removed    []GuardRow `json:"removed"`
	AddedQuiet []GuardRow `json:"added_quiet"`
	Added      []GuardRow `json:"added"`
	Changed    []GuardRow `json:"changed"`
}

// Churn says where the commits went, most first.
type Churn struct {
	Files     []Count `json:"files"`
	Functions []Count `json:"functions"`
}

// A Count is the number of commits that touched something.
type Count struct {
	Name    string `json:"name"`
	Commits int    `json:"commits"`
}

// Memory is what an audit-mem store gave, or why there is nothing.
type Memory struct {
	Warm   *auditmem.Warm `json:"warm"`
	Absent string         `json:"absent,omitempty"`
	Failed bool           `json:"failed,omitzero"` // a store was named and not read
}

// A Diff is the saved change behind a commit's rows.
type Diff struct {
	Name    string      `json:"name"` // in the run directory
	Commit  gitstore.ID `json:"commit"`
	Content string      `json:"-"`
}

// Contacted lists the masked URLs that the run requested.
func (r *Report) Contacted() []string {
	var urls []string
	if r.Fork != nil && r.Fork.Contacted {
		urls = append(urls, r.Fork.Source)
	}
	for _, in := range r.Inputs {
		urls = append(urls, in.Contacted...)
	}
	return urls
}

// Problems says, a line each, where the report is less than was asked for.
func (r *Report) Problems() []string {
	var problems []string
	add := func(when bool, format string, args ...any) {
		if when {
			problems = append(problems, fmt.Sprintf(format, args...))
		}
	}
	add(r.Shallow, "this is a shallow clone, so the history is cut short: git fetch --unshallow gets the rest")
	add(r.CommitsInScope == 0, "no commit touches %s: name the code with --paths", r.Scope)
	add(len(r.Unread) > 0, "objects that could not be read were left out: R0 lists %d", len(r.Unread))
	if fork := r.Fork; fork != nil {
		add(fork.Failed, "parent %s: %s", shown.Text(fork.Source), shown.Text(fork.Status))
		add(fork.Head != nil && fork.Point == nil, "no fork point: %s", fork.Method)
	}
	for _, in := range r.Inputs {
		add(in.Failed, "%s: %s", shown.Text(in.Source), shown.Text(in.Status))
	}
	add(r.Memory.Failed, "audit-mem: %s", shown.Text(r.Memory.Absent))
	return problems
}
