package gitstore

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"docket/internal/gitstore/gittest"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func open(t *testing.T, dir string) *Repo {
	t.Helper()
	repo, err := Open(t.Context(), dir)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := repo.Close(); err != nil {
			t.Error(err)
		}
	})
	return repo
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(ID{})); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

func logOf(t *testing.T, repo *Repo) []*Commit {
	t.Helper()
	return must(repo.Log(t.Context(), []ID{must(repo.Resolve(t.Context(), "HEAD"))}, nil))
}

func packFile(git *gittest.Repo, extension string) string {
	return must(filepath.Glob(filepath.Join(git.Dir, ".git/objects/pack/*"+extension)))[0]
}

// removePacksAfter removes the packs that existed before a step.
func removePacksAfter(t *testing.T, git *gittest.Repo, step func()) {
	files := must(filepath.Glob(filepath.Join(git.Dir, ".git/objects/pack/*")))
	step()
	for _, file := range files {
		if err := os.Remove(file); err != nil {
			t.Error(err)
		}
	}
}

// An author makes up a history on three branches.
type author struct {
	*rand.Rand
	files map[string]gittest.Files // by branch
	clock time.Time
}

func (a *author) pick(from ...string) string { return from[a.IntN(len(from))] }

func (a *author) lines(n int) string {
	var text strings.Builder
	for range n {
		fmt.Fprintf(&text, "check(%d);%s\n", a.Uint64(), strings.Repeat(" ", a.IntN(70)))
	}
	return text.String()
}

func (a *author) edit(text string) string {
	lines := slices.Collect(strings.Lines(text))
	at := a.IntN(len(lines) + 1)
	return strings.Join(slices.Replace(lines, at, min(len(lines), at+a.IntN(3)), a.lines(1+a.IntN(2))), "")
}

// path returns a path at which a file can be written. Some names serve for both
// files and folders, and sort differently as each.
func (a *author) path(files gittest.Files) string {
	for {
		path := a.pick("", "a/", "a/b/", "a.c/", "lib/", "lib/deep/er/", "sp ace/") +
			a.pick("a", "a.c", "a-b.c", "a0", "b", "x.h", "X.C", "é.c", "q\"uo\\te.c", "new\nline.c", "\xff.h", "-dash", "*.c", "t\tab")
		clash := func(other string) bool {
			return strings.HasPrefix(other+"/", path+"/") || strings.HasPrefix(path, other+"/")
		}
		if !slices.ContainsFunc(slices.Collect(maps.Keys(files)), clash) {
			return path
		}
	}
}

func (a *author) commit(n int) gittest.Commit {
	c := gittest.Commit{Branch: a.pick("main", "main", "one", "two"), Files: gittest.Files{}}
	c.Message = fmt.Sprintf(a.pick("Fix %d", "Two\nlines %d  \n\n\nBody\n\nMore", "\n\nLate %d\n\nBody"), n)
	a.clock = a.clock.Add(time.Duration(a.IntN(3)) * time.Hour) // with ties
	c.When = a.clock.In(time.FixedZone("", 1800*(a.IntN(40)-20)))
	if a.files[c.Branch] == nil {
		a.files[c.Branch] = gittest.Files{}
	}
	if other := a.pick("main", "one", "two"); a.IntN(4) == 0 && other != c.Branch && len(a.files[other]) > 0 && len(a.files[c.Branch]) > 0 {
		c.Merge = []string{other}
	}
	files := a.files[c.Branch]
	for range 1 + a.IntN(4) {
		paths := slices.Sorted(maps.Keys(files))
		if len(paths) < 3 || len(paths) < 20 && a.IntN(3) == 0 {
			path := a.path(files)
			files[path] = a.lines(30)
			c.Files[path] = files[path]
			continue
		}
		path := a.pick(paths...)
		text, action := files[path], a.IntN(6)
		if action < 3 { // delete, move, or move and edit
			delete(files, path)
			delete(c.Files, path)
			c.Delete = append(c.Delete, path)
			path = a.path(files)
		}
		if action >= 2 {
			text = a.edit(text)
		}
		if action > 0 {
			files[path], c.Files[path] = text, text
		}
	}
	if path := a.pick(slices.Sorted(maps.Keys(files))...); a.IntN(8) == 0 {
		c.Executables = gittest.Files{path: files[path]}
	}
	if a.IntN(10) == 0 {
		c.Links = gittest.Files{"link.c": fmt.Sprint(n)}
	}
	return c
}

func randomRepo(t *testing.T, seed uint64, options ...string) (*gittest.Repo, []string) {
	a := author{rand.New(rand.NewPCG(seed, 0)), map[string]gittest.Files{}, time.Unix(1_600_000_000, 0)}
	commits := make([]gittest.Commit, 120)
	for i := range commits {
		commits[i] = a.commit(i)
	}
	git := gittest.New(t, options...)
	return git, git.AddAll(commits...)
}

func TestRandomHistoriesReadAsInGit(t *testing.T) {
	storages := map[string]func(*gittest.Repo){
		"imported": func(*gittest.Repo) {},
		"packed":   (*gittest.Repo).Pack,
		"id deltas and large offsets": func(git *gittest.Repo) {
			packs := git.Git("rev-parse", "--git-path", "objects/pack")
			removePacksAfter(t, git, func() {
				git.Pipe("", "pack-objects", "-q", "--all", "--no-reuse-delta", "--index-version=2,1000", packs+"/pack")
			})
		},
		"loose": func(git *gittest.Repo) {
			git.Pack()
			pack := must(os.ReadFile(packFile(git, ".pack")))
			removePacksAfter(t, git, func() {})
			git.Pipe(string(pack), "unpack-objects", "-q")
		},
	}
	for seed, storage := range slices.Sorted(maps.Keys(storages)) {
		for i, hash := range []string{"sha1", "sha256"} {
			t.Run(storage+" "+hash, func(t *testing.T) {
				t.Parallel()
				git, ids := randomRepo(t, uint64(2*seed+i), "--object-format="+hash)
				storages[storage](git)
				repo := open(t, git.Dir)
				compareLog(t, git, repo)
				compareAncestry(t, git, repo, ids)
				for _, specs := range [][]string{nil, {"*.c", ":!lib/deep"}, {"a", "lib/*.h"}, {":(glob)**/a*", ":(icase)x.c"}} {
					compareChanges(t, git, repo, specs)
				}
				compareContents(t, git, repo)
			})
		}
	}
}

func compareLog(t *testing.T, git *gittest.Repo, repo *Repo) {
	var got strings.Builder
	log := logOf(t, repo)
	var listed, streamed []ID
	for c, err := range repo.Ancestry(t.Context(), log[0].ID) {
		streamed = append(streamed, must(c, err).ID)
	}
	for _, c := range log {
		listed = append(listed, c.ID)
		fmt.Fprintf(&got, "%s %s %v %s <%s> %s %s|%s\x00", c.ID, c.Tree, c.Parents,
			c.Author.Name, c.Author.Email, c.Author.When.Format("2006-01-02 15:04:05 -0700"), c.Subject(), c.Body())
	}
	same(t, "ancestry", streamed, listed)
	same(t, "log", got.String(), git.Git("log", "-z", "--format=%H %T [%P] %an <%ae> %ai %s|%b"))
}

func compareAncestry(t *testing.T, git *gittest.Repo, repo *Repo, ids []string) {
	for i := 0; i < len(ids); i += 23 {
		a, b := must(ParseID(ids[i])), must(ParseID(ids[(7*i+100)%len(ids)]))
		got := []string{}
		for _, c := range must(repo.Log(t.Context(), []ID{a}, []ID{b})) {
			got = append(got, c.ID.String())
		}
		same(t, "range", got, strings.Fields(git.Git("rev-list", a.String(), "^"+b.String())))
		same(t, "is ancestor", must(repo.IsAncestor(t.Context(), a, b)), len(got) == 0)
	}
}

func compareChanges(t *testing.T, git *gittest.Repo, repo *Repo, specs []string) {
	options := ChangeOptions{Filter: must(ParsePathspec(specs...)), Renames: true, Merges: true}
	var got []string
	var input strings.Builder
	for _, set := range must(repo.Changes(t.Context(), logOf(t, repo), options)) {
		fmt.Fprintln(&input, strings.Trim(fmt.Sprint(append([]ID{set.Commit.ID}, set.Commit.Parents[:min(1, len(set.Commit.Parents))]...)), "[]"))
		if len(set.Changes) > 0 {
			got = append(got, set.Commit.ID.String())
		}
		for _, c := range set.Changes {
			got = append(got, fmt.Sprintf(":%06o %06o %s %s", c.Old.Mode, c.New.Mode, c.Old.ID, c.New.ID))
			if c.Renamed() {
				got = append(got, c.Old.Path)
			}
			got = append(got, c.Path())
		}
	}
	out := git.Pipe(input.String(), append([]string{"diff-tree", "--stdin", "--root", "-r", "-z", "-M", "--"}, specs...)...)
	want := strings.Split(strings.TrimSuffix(out, "\x00"), "\x00")
	for i, field := range want {
		if field[0] == ':' {
			want[i] = strings.ReplaceAll(field[:strings.LastIndexByte(field, ' ')], " "+strings.Repeat("00", repo.hashSize), " ")
		}
	}
	same(t, fmt.Sprintf("changes in %q", specs), got, want)
}

func compareContents(t *testing.T, git *gittest.Repo, repo *Repo) {
	sets := must(repo.Changes(t.Context(), logOf(t, repo), ChangeOptions{}))
	var input strings.Builder
	for _, set := range sets {
		for _, c := range set.Changes {
			for _, side := range []Entry{c.Old, c.New} {
				if side.Mode.IsRegular() && c.Old.ID != c.New.ID {
					fmt.Fprintln(&input, side.ID)
				}
			}
		}
	}
	want := git.Pipe(input.String(), "cat-file", "--batch=")
	for _, workers := range []int{1, 5} {
		results := must(MapEdits(t.Context(), repo, sets, workers, func() func(Edit) string {
			return func(e Edit) string { return string(e.Old) + string(e.New) }
		}))
		if got := strings.Join(slices.Concat(results...), ""); got != strings.ReplaceAll(strings.TrimPrefix(want, "\n"), "\n\n\n", "\n") {
			t.Errorf("contents differ from git's with %d workers", workers)
		}
	}
}

// The cache reuses buffers, so a history much larger than it shows any that is
// reused while a caller or a delta still needs it.
func TestContentsSurviveEviction(t *testing.T) {
	t.Parallel()
	a := author{Rand: rand.New(rand.NewPCG(1, 1))}
	filler := strings.Repeat(a.lines(20), 200)
	head := a.lines(20)
	commits := make([]gittest.Commit, 90)
	for i := range commits {
		head = a.edit(head)
		commits[i] = gittest.Commit{Message: "Edit", Files: gittest.Files{"big.c": head + filler}}
	}
	git := gittest.New(t)
	git.AddAll(commits...)
	repo := open(t, git.Dir)
	sets := must(repo.Changes(t.Context(), logOf(t, repo), ChangeOptions{}))
	results := must(MapEdits(t.Context(), repo, sets[:len(sets)-1], 0, func() func(Edit) bool {
		i := len(commits)
		return func(e Edit) bool {
			i--
			return string(e.New) == commits[i].Files["big.c"] && string(e.Old) == commits[i-1].Files["big.c"]
		}
	}))
	same(t, "versions that match", slices.Concat(results...), slices.Repeat([]bool{true}, len(commits)-1))
}
