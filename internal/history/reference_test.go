package history_test

import (
	"bytes"
	"fmt"
	"maps"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"docket/internal/gitstore/gittest"
	"docket/internal/guard"
	"docket/internal/history"
)

// A tree holds the statements of each file on one branch.
type tree map[string][]string

// A historian makes up a history in which each guard takes one line, so that
// git's own diff says which guards a commit added and removed.
type historian struct {
	*rand.Rand
	serial int
}

func (h *historian) statement() string {
	forms := []string{
		"require!(user%d.is_signer);", "require_gt!(amount, %d);", "require_gte!(amount, %d);", "require_keys_eq!(vault%d.mint, mint.key());",
		"log(%d);", "let share = amount / %d;", "// require!(old%d.is_signer);",
	}
	return fmt.Sprintf(forms[h.IntN(len(forms))], 1+h.IntN(6))
}

func (h *historian) path() string {
	h.serial++
	names := []string{"programs/a/f%d.rs", "programs/b c/é%d.rs", "programs/a/\"q\"\t%d.rs", "programs/-%d.rs", "client/f%d.rs"}
	return fmt.Sprintf(names[h.IntN(len(names))], h.serial)
}

// change alters a tree, and returns the commit that does the same.
func (h *historian) change(files tree) gittest.Commit {
	before := maps.Clone(files)
	for range 1 + h.IntN(4) {
		paths := slices.Sorted(maps.Keys(files))
		if len(paths) < 3 {
			files[h.path()] = []string{h.statement(), h.statement(), h.statement(), h.statement()}
			continue
		}
		path, other := paths[h.IntN(len(paths))], paths[h.IntN(len(paths))]
		lines := slices.Clone(files[path])
		at := h.IntN(len(lines))
		switch roll := h.IntN(12); {
		case roll == 0:
			delete(files, path)
		case roll == 1:
			delete(files, path)
			files[h.path()] = lines
		case roll < 4 && len(lines) > 1 && other != path:
			files[other] = append(slices.Clone(files[other]), lines[at])
			files[path] = slices.Delete(lines, at, at+1)
		case roll < 6 && len(lines) > 1:
			files[path] = slices.Delete(lines, at, at+1)
		case roll < 8:
			files[path] = slices.Replace(lines, at, at+1, h.statement())
		default:
			files[path] = slices.Insert(lines, at, h.statement())
		}
	}
	commit := gittest.Commit{Message: []string{"Tidy", "Fix it", "Add more\n\nFor the AUDIT."}[h.IntN(3)], Files: gittest.Files{}}
	for path, lines := range files {
		commit.Files[path] = program(slices.Clone(lines)...)
	}
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if files[path] == nil {
			commit.Delete = append(commit.Delete, path)
		}
	}
	return commit
}

func randomHistory(t *testing.T, seed uint64, options ...string) *gittest.Repo {
	t.Helper()
	h, main := &historian{Rand: rand.New(rand.NewPCG(seed, 0))}, tree{}
	commits := []gittest.Commit{h.change(main)}
	for round := range 10 {
		side, branch := maps.Clone(main), fmt.Sprint("side", round)
		first := h.change(side)
		first.Branch, first.From = branch, "main"
		commits = append(commits, first)
		for range 8 {
			commits = append(commits, h.change(main))
		}
		merge := h.change(main)
		merge.Merge = []string{branch}
		commits = append(commits, merge)
	}
	repo := gittest.New(t, options...)
	repo.AddAll(commits...)
	repo.Pack()
	return repo
}

// netGuards holds, under a commit's id and a guard's text, additions less removals.
type netGuards map[[2]string]int

func (n netGuards) add(commit, text string, count int) {
	key := [2]string{commit, strings.TrimSuffix(text, ";")}
	if n[key] += count; n[key] == 0 {
		delete(n, key)
	}
}

func gitLog(repo *gittest.Repo, args ...string) string {
	return repo.Git(slices.Concat([]string{"log", "--full-history", "--no-merges", "--format=%H"}, args, []string{"--", "programs/*.rs"})...)
}

func netByGit(repo *gittest.Repo) netGuards {
	guardLine := regexp.MustCompile(`^([+-])\s*(require.*)`)
	net, commit := netGuards{}, ""
	for line := range strings.SplitSeq(gitLog(repo, "--min-parents=1", "-p", "-U0", "-M", "--format=commit %H"), "\n") {
		if id, ok := strings.CutPrefix(line, "commit "); ok {
			commit = id
		} else if match := guardLine.FindStringSubmatch(line); match != nil {
			net.add(commit, match[2], map[string]int{"+": 1, "-": -1}[match[1]])
		}
	}
	return net
}

func netOfRows(guards history.Guards) netGuards {
	net := netGuards{}
	for _, row := range slices.Concat(guards.Removed, guards.AddedQuiet, guards.Added, guards.Changed) {
		count := row.Guard.Count
		switch row.Guard.Kind {
		case guard.Removed:
			count = -count
		case guard.Changed:
			net.add(row.ID.String(), row.Guard.Before.Text, -count)
		case guard.Added:
		}
		net.add(row.ID.String(), row.Guard.Text, count)
	}
	return net
}

func TestRowsAgreeWithGit(t *testing.T) {
	t.Parallel()
	for seed := range uint64(6) {
		t.Run(fmt.Sprint(seed), func(t *testing.T) {
			t.Parallel()
			repo := randomHistory(t, seed, "--object-format="+[]string{"sha1", "sha256"}[seed%2])
			r := collect(t, repo, func(o *history.Options) { o.Paths, o.Small = []string{"programs/*.rs"}, o.FixCeiling })
			if got, want := netOfRows(r.Guards), netByGit(repo); len(want) < 30 || !maps.Equal(got, want) {
				t.Errorf("net guards are\n%v\nand by git\n%v", got, want)
			}
			var announced []string
			for _, commit := range r.Commits {
				if commit.Keyword && len(commit.Parents) < 2 {
					announced = append(announced, commit.ID.String())
				}
			}
			if want := strings.Fields(gitLog(repo, "-i", "-E", "--grep="+r.Keywords)); !slices.Equal(announced, want) {
				t.Errorf("keyword commits are %v, and by git %v", announced, want)
			}
		})
	}
}

func TestOutputDoesNotDependOnWorkers(t *testing.T) {
	t.Parallel()
	parent := randomHistory(t, 7)
	fork := parent.Clone()
	render := func(workers int) map[string][]byte {
		files, err := collect(t, fork, func(o *history.Options) { o.Pin, o.Parent, o.Workers = "HEAD~20", parent.Dir, workers }).Files()
		if err != nil {
			t.Fatal(err)
		}
		contents := map[string][]byte{}
		for _, file := range files {
			contents[file.Name] = file.Content
		}
		return contents
	}
	want := render(1)
	wantText(t, string(want[history.MarkdownFile]), "REMOVED x", "text absent")
	for _, workers := range []int{1, 2, 3, 16} {
		if !maps.EqualFunc(render(workers), want, bytes.Equal) {
			t.Errorf("%d workers give other files than one does", workers)
		}
	}
}
