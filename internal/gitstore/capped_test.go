package gitstore

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"testing"

	"docket/internal/testkit"
)

// repeated returns a tree that names one object many times.
func repeated(count, nameLength int, mode Mode, object int) []byte {
	var tree strings.Builder
	for i := range count {
		tree.WriteString(treeEntry(mode, fmt.Sprintf("%0*d", nameLength, i), object))
	}
	return whole(kindTree, tree.String())
}

// prefixed returns a delta that puts a prefix before all of its base.
func prefixed(prefix string, base, size int) []byte {
	delta := binary.AppendUvarint(binary.AppendUvarint(nil, uint64(size)), uint64(len(prefix)+size))
	if prefix != "" {
		delta = append(append(delta, byte(len(prefix))), prefix...)
	}
	const copyWithSize = 0xf0
	return deltaOn(base, string(append(delta, copyWithSize, byte(size), byte(size>>8), byte(size>>16))))
}

// chain returns a blob of a size at the end of a chain of deltas.
func chain(deltas, size int) [][]byte {
	var objects [][]byte
	for i := range deltas {
		objects = append(objects, prefixed("", i+1, size))
	}
	return append(objects, whole(kindBlob, strings.Repeat("x", size)))
}

// longCommits returns a history in which every commit has a message of 8 MiB.
func longCommits(count int) [][]byte {
	message := "\n" + strings.Repeat("x", 8<<20)
	var objects [][]byte
	for i := range count {
		objects = append(objects, prefixed(fmt.Sprintf("tree %s\nparent %s\n", forgedID(0), forgedID((i+1)%count)), count, len(message)))
	}
	return append(objects, whole(kindCommit, message))
}

func TestRepositoriesPastALimitAreRefusedUnderACap(t *testing.T) {
	t.Parallel()
	blob := func(_ *testing.T, repo *Repo) error {
		_, err := repo.NewReader().Blob(forgedID(0))
		return err
	}
	files := func(t *testing.T, repo *Repo) error {
		t.Helper()
		_, err := repo.NewReader().Files(t.Context(), forgedID(0), nil)
		return err
	}
	log := func(t *testing.T, repo *Repo) error {
		t.Helper()
		_, err := repo.Log(t.Context(), []ID{forgedID(0)}, nil)
		return err
	}
	edits := func(commits int) func(*testing.T, *Repo) error {
		return func(t *testing.T, repo *Repo) error {
			t.Helper()
			sets, err := repo.Changes(t.Context(), slices.Repeat([]*Commit{{Tree: forgedID(0)}}, commits), ChangeOptions{})
			if err == nil {
				_, err = MapEdits(t.Context(), repo, sets, 0, func() func(Edit) int { return func(e Edit) int { return len(e.New) } })
			}
			return err
		}
	}
	for _, tt := range []struct {
		want      string
		mebibytes int
		objects   func() [][]byte
		read      func(*testing.T, *Repo) error
	}{
		{"chain of more than 10000", 400, func() [][]byte { return chain(10_001, 1) }, blob},
		{"4294967296 bytes in a chain of deltas", 400, func() [][]byte { return chain(4200, 1<<20) }, blob},
		{"268435456 bytes of trees", 400, func() [][]byte {
			wide := strings.Repeat(treeEntry(ModeDir, strings.Repeat("a", 4000), 2), 256)
			return [][]byte{repeated(300, 3, ModeDir, 1), whole(kindTree, wide), whole(kindTree, "")}
		}, files},
		{"201326592 bytes of distinct paths", 600, func() [][]byte {
			return [][]byte{repeated(300, 4000, ModeDir, 1), repeated(300, 3, ModeFile, 2)}
		}, files},
		{"1000000 files and folders", 800, func() [][]byte {
			return [][]byte{repeated(1000, 3, ModeDir, 1), repeated(1000, 3, ModeFile, 2)}
		}, edits(1)},
		{"bytes of commits", 800, func() [][]byte { return longCommits(50) }, log},
		{"5000000 changed files", 1600, func() [][]byte { return [][]byte{repeated(10_000, 5, ModeFile, 1)} }, edits(501)},
		{"unpacks to more than", 400, func() [][]byte {
			return [][]byte{repeated(20_000, 5, ModeFile, 1), whole(kindBlob, strings.Repeat("x", 1<<20))}
		}, edits(1)},
	} {
		t.Run(tt.want, func(t *testing.T) {
			testkit.UnderCap(t, tt.mebibytes, func() {
				err := tt.read(t, must(repoOf(forge(tt.objects()...))))
				if !errors.Is(err, ErrLimit) && !errors.Is(err, ErrCorrupt) || !strings.Contains(err.Error(), tt.want) {
					t.Errorf("got %v", err)
				}
			})
		})
	}
}

func TestAChainOf10000DeltasIsRead(t *testing.T) {
	t.Parallel()
	testkit.UnderCap(t, 400, func() {
		same(t, "content", string(must(must(repoOf(forge(chain(10_000, 1)...))).NewReader().Blob(forgedID(0)))), "x")
	})
}

func TestTheBudgetsOfAPassGrowWithThePacks(t *testing.T) {
	t.Parallel()
	repo := &Repo{packedBytes: 1 << 20}
	same(t, "MiB of commits", repo.newWalk(t.Context()).maxBytes>>20, 256+8)
	same(t, "MiB unpacked", repo.newBudget().limit>>20, 16<<10+1000)
}

func TestAPassUsesUpToSixCores(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(7))
	same(t, "workers", workersFor(0), 6)
}

func TestTheSearchForRenamesEndsWithItsBudget(t *testing.T) {
	t.Parallel()
	testkit.UnderCap(t, 400, func() {
		const pairs, size = 40, 4 << 20 // 32 pairs use up 256 MiB
		var objects [][]byte
		var changes []Change
		for i := range 2 * pairs {
			objects = append(objects, prefixed(fmt.Sprintf("%d\n", i), 2*pairs, size))
			if i%2 == 1 {
				changes = append(changes,
					Change{Old: Entry{Path: fmt.Sprint("old/", i), Mode: ModeFile, ID: forgedID(i - 1)}},
					Change{New: Entry{Path: fmt.Sprint("new/", i), Mode: ModeFile, ID: forgedID(i)}})
			}
		}
		repo := must(repoOf(forge(append(objects, whole(kindBlob, strings.Repeat("x", size)))...)))
		same(t, "size of a delta", repo.NewReader().Size(forgedID(0)), int64(len("0\n")+size))
		same(t, "size of its base", repo.NewReader().Size(forgedID(2*pairs)), int64(size))
		changes = must(repo.NewReader().FindRenames(t.Context(), changes))
		same(t, "renames", 2*pairs-len(changes), 32)
	})
}

func TestRenamesPastALimitCountAsDeletedAndAdded(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		name        string
		files, size int
		renamed     bool
	}{
		{"a million pairs", 1000, 1 << 6, true},
		{"a file of 8 MiB", 1, 8<<20 - 1, true}, // with the byte that is added
		{"over a million pairs", 1001, 1 << 10, false},
		{"a file over 8 MiB", 1, 8 << 20, false},
	} {
		t.Run(tt.name, func(t *testing.T) {
			testkit.UnderCap(t, 400, func() {
				text := strings.Repeat("x", tt.size)
				repo := must(repoOf(forge(whole(kindBlob, text), whole(kindBlob, text+"y"))))
				var changes []Change
				for i := range tt.files {
					changes = append(changes,
						Change{Old: Entry{Path: fmt.Sprint("old", i), Mode: ModeFile, ID: forgedID(0)}},
						Change{New: Entry{Path: fmt.Sprint("new", i), Mode: ModeFile, ID: forgedID(1)}})
				}
				changes = must(repo.NewReader().FindRenames(t.Context(), changes))
				same(t, "renamed", len(changes) < 2*tt.files, tt.renamed)
			})
		})
	}
}
