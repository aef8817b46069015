package layers

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"docket/internal/testkit"
)

// A floor is a set of packages under internal/, each with its subpackages.
type floor struct {
	name string
	// apart forbids the packages of the floor to import each other.
	apart    bool
	packages string
}

// floors lists them from the top. A package imports only from floors below its
// own, and from its own unless that keeps its packages apart.
var floors = []floor{
	{"the command line", false, "cli"},
	{"doors", true, "term web webhook mcp"},
	{"the desk", false, "desk worker"},
	{"jobs", true, "watch export report setup intake disclosure packet history threat claim lead journal announce"},
	{"the way out", false, "outbox"},
	{"judges", false, "scope similar guard patch symbols rank filetree lineage fork"},
	{"the outside world", true, "ledger github feed llm notify gitstore sarif"},
	{"ground", false, "cases vuln config redact escape caseless yamlfile textfile remote gitcmd privatefs"},
}

func TestImportsPointDown(t *testing.T) {
	list := exec.CommandContext(t.Context(), "go", "list", "-f", `{{.ImportPath}} {{join .Imports " "}}`, "./internal/...")
	list.Dir = testkit.ModuleRoot()
	out, err := list.Output()
	if err != nil {
		t.Fatal(err)
	}
	for line := range strings.Lines(string(out)) {
		paths := strings.Fields(line)
		from, level := locate(paths[0])
		if forTests(paths[0]) {
			continue
		}
		if level < 0 {
			t.Errorf("%s is on no floor", paths[0])
			continue
		}
		for _, path := range paths[1:] {
			to, toLevel := locate(path)
			switch {
			case to == "" || (to == from && !forTests(path)):
			case forTests(path):
				t.Errorf("%s imports %s, which is for tests", paths[0], path)
			case toLevel < level || (toLevel == level && floors[level].apart):
				t.Errorf("%s, of %s, may not import %s", paths[0], floors[level].name, path)
			}
		}
	}
}

func TestTheManualListsEachFloor(t *testing.T) {
	manual, err := os.ReadFile(filepath.Join(testkit.ModuleRoot(), "docs", "architecture.md"))
	if err != nil {
		t.Fatal(err)
	}
	for _, f := range floors {
		_, row, _ := strings.Cut(string(manual), "\n| "+f.name+" | ")
		cell, _, _ := strings.Cut(row, " | ")
		listed := strings.Fields(strings.NewReplacer("`", "", ",", "").Replace(cell))
		if want := strings.Fields(f.packages); !slices.Equal(slices.Sorted(slices.Values(listed)), slices.Sorted(slices.Values(want))) {
			t.Errorf("docs/architecture.md gives %q the packages %v, want %v", f.name, listed, want)
		}
	}
}

// locate returns the folder under internal/ that holds a package, and its floor.
func locate(path string) (folder string, level int) {
	rest, ok := strings.CutPrefix(path, "docket/internal/")
	if !ok {
		return "", -1
	}
	folder, _, _ = strings.Cut(rest, "/")
	return folder, slices.IndexFunc(floors, func(f floor) bool { return slices.Contains(strings.Fields(f.packages), folder) })
}

func forTests(path string) bool {
	return strings.HasSuffix(path, "test") || strings.HasSuffix(path, "/testkit") || strings.HasSuffix(path, "/layers")
}
