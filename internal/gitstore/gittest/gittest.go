// Package gittest builds repositories for tests, with real git.
//
//	repo := gittest.New(t)
//	first := repo.Commit("Add the parser", gittest.Files{"parse.c": "..."})
//	repo.Add(gittest.Commit{Message: "Move it", Rename: map[string]string{"parse.c": "lib/parse.c"}})
//	repo.Tag("v1.0", first)
//
// Ids depend on the calls alone, so they are the same in every run. The work
// tree stays empty until [Repo.Checkout].
package gittest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"
)

const identity = "maintainer <maintainer@example.com>"

// Files maps paths to contents.
type Files map[string]string

// A Commit describes a commit by what it changes: first Rename, then Delete,
// then the rest.
type Commit struct {
	Message     string
	Files       Files
	Executables Files
	Links       Files             // symbolic links and their targets
	Delete      []string          // files or folders
	Rename      map[string]string // old path to new
	// Branch receives the commit. The default is main.
	Branch string
	// From is the first parent, as a branch or id. The default is the tip of
	// Branch; a new branch without From starts a history of its own.
	From string
	// Merge lists further parents. Their files are not taken over: give them.
	Merge []string
	// When is the date. The default is a day after the commit made before,
	// starting at noon UTC on 1 January 2020.
	When time.Time
	// Author is "name <address>". The default is the maintainer.
	Author string
}

// A Repo is a repository in a temporary folder. Its methods fail the test on error.
type Repo struct {
	Dir string

	t        testing.TB
	clock    time.Time
	branches map[string]bool
}

// New creates a repository on the branch main. The options go to git init, such
// as "--bare" or "--object-format=sha256".
func New(t testing.TB, options ...string) *Repo {
	t.Helper()
	r := &Repo{Dir: t.TempDir(), t: t, clock: time.Date(2019, 12, 31, 12, 0, 0, 0, time.UTC), branches: map[string]bool{}}
	r.Git(append([]string{"init", "--quiet", "--template=", "--initial-branch=main"}, options...)...)
	return r
}

// Clone returns a copy with the same history, as for a fork. The options go to git clone.
func (r *Repo) Clone(options ...string) *Repo {
	r.t.Helper()
	clone := &Repo{Dir: r.t.TempDir(), t: r.t, clock: r.clock, branches: map[string]bool{"main": true}}
	r.Git(slices.Concat([]string{"clone", "--quiet", "--template=", "--no-local"}, options, []string{r.Dir, clone.Dir})...)
	return clone
}

// Git runs git in the repository and returns its output without the last newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Pipe("", args...)
}

// Pipe is [Repo.Git] with standard input.
func (r *Repo) Pipe(input string, args ...string) string {
	r.t.Helper()
	var stderr bytes.Buffer
	cmd := exec.CommandContext(r.t.Context(), "git", append([]string{"-c", "core.fsync=none", "-c", "gc.auto=0", "-c", "maintenance.auto=false"}, args...)...)
	cmd.Dir, cmd.Stdin, cmd.Stderr = r.Dir, strings.NewReader(input), &stderr
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "LC_ALL=C", "GIT_CONFIG_NOSYSTEM=1", "GIT_CONFIG_GLOBAL=" + os.DevNull}
	for _, role := range []string{"GIT_AUTHOR_", "GIT_COMMITTER_"} {
		cmd.Env = append(cmd.Env, role+"NAME=maintainer", role+"EMAIL=maintainer@example.com", role+"DATE="+r.clock.Format(time.RFC3339))
	}
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("git %q: %v\n%s", args, err, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

// Commit writes files on main and returns the id of the commit.
func (r *Repo) Commit(message string, files Files) string {
	r.t.Helper()
	return r.Add(Commit{Message: message, Files: files})
}

// Add makes a commit and returns its id.
func (r *Repo) Add(commit Commit) string {
	r.t.Helper()
	return r.AddAll(commit)[0]
}

// AddAll makes commits in one run of git, and returns their ids.
func (r *Repo) AddAll(commits ...Commit) []string {
	r.t.Helper()
	s := script{tips: map[string]string{}}
	for i, c := range commits {
		c.Branch = cmp.Or(c.Branch, "main")
		if c.From == "" && r.branches[c.Branch] {
			c.From = c.Branch
		}
		if c.When.IsZero() {
			c.When = r.clock.AddDate(0, 0, 1)
		}
		r.clock, r.branches[c.Branch] = c.When, true
		s.commit(fmt.Sprintf(":%d", i+1), c)
	}
	return strings.Fields(r.Pipe(s.String(), "fast-import", "--quiet", "--force"))
}

// Tag puts an annotated tag on a revision.
func (r *Repo) Tag(name, revision string) {
	r.t.Helper()
	r.Git("tag", "--annotate", "--message", name, name, revision)
}

// Checkout makes the work tree and the index match HEAD.
func (r *Repo) Checkout() {
	r.t.Helper()
	r.Git("reset", "--quiet", "--hard")
}

// Pack moves all objects into one pack, with deltas, and all refs into one file.
func (r *Repo) Pack() {
	r.t.Helper()
	r.Git("repack", "-adfq")
	r.Git("pack-refs", "--all")
}

// A script is input for git fast-import.
type script struct {
	strings.Builder
	tips map[string]string // the last mark on each branch
}

func (s *script) commit(mark string, c Commit) {
	date := fmt.Sprintf("%d %s", c.When.Unix(), c.When.Format("-0700"))
	fmt.Fprintf(s, "commit refs/heads/%s\nmark %s\n", c.Branch, mark)
	fmt.Fprintf(s, "author %s %s\ncommitter %s %s\n", cmp.Or(c.Author, identity), date, identity, date)
	s.data(strings.TrimSuffix(c.Message, "\n") + "\n")
	if c.From != "" {
		fmt.Fprintf(s, "from %s\n", cmp.Or(s.tips[c.From], c.From+"^0"))
	}
	for _, parent := range c.Merge {
		fmt.Fprintf(s, "merge %s\n", cmp.Or(s.tips[parent], parent+"^0"))
	}
	for _, path := range slices.Sorted(maps.Keys(c.Rename)) {
		fmt.Fprintf(s, "R %s %s\n", quote(path), quote(c.Rename[path]))
	}
	for _, path := range c.Delete {
		fmt.Fprintf(s, "D %s\n", quote(path))
	}
	s.files("100644", c.Files)
	s.files("100755", c.Executables)
	s.files("120000", c.Links)
	fmt.Fprintf(s, "\nget-mark %s\n", mark)
	s.tips[c.Branch] = mark
}

func (s *script) files(mode string, files Files) {
	for _, path := range slices.Sorted(maps.Keys(files)) {
		fmt.Fprintf(s, "M %s inline %s\n", mode, quote(path))
		s.data(files[path])
	}
}

func (s *script) data(text string) { fmt.Fprintf(s, "data %d\n%s\n", len(text), text) }

func quote(path string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(path) + `"`
}
