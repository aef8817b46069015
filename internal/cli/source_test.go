package cli_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"docket/internal/cases"
	"docket/internal/fork"
	"docket/internal/gitstore/gittest"
)

// nameReader returns a C program whose memcpy is on line 6, after any checks.
func nameReader(checks string) string {
	return `// Reads a name.
#include <string.h>

static int copy_name(char *out, const char *in, size_t length, size_t room)
{
` + checks + `	memcpy(out, in, length);
	log_event("café: l’entrée");
	return log_event("crème brûlée");
}

int main(int argc, char **argv)
{
	return copy_name(name, argv[1], strlen(argv[1]), sizeof name);
}
`
}

func encodedAs(t *testing.T, e encoding.Encoding) func(string) string {
	return func(text string) string {
		saved, err := e.NewEncoder().String(text)
		if err != nil {
			t.Error(err)
		}
		return saved
	}
}

func checkedClaims(t *testing.T, repo *gittest.Repo, report string) []cases.Claim {
	t.Helper()
	o := &office{t: t, dir: t.TempDir()}
	return decodeLines[cases.Claim](t, o.run(0, "check", o.write("report.md", report), "--repo", repo.Dir, "--json").stdout)
}

func TestCodeIsReadHoweverItWasSaved(t *testing.T) {
	t.Parallel()
	for name, save := range map[string]func(string) string{
		"plain":         strings.Clone,
		"CRLF":          strings.NewReplacer("\n", "\r\n").Replace,
		"CR":            strings.NewReplacer("\n", "\r").Replace,
		"stray CR":      strings.NewReplacer("a name", "a\r\r\r\rname").Replace,
		"NUL":           strings.NewReplacer("a name", "a name\x00").Replace,
		"NFD":           norm.NFD.String,
		"UTF-8, marked": encodedAs(t, unicode.UTF8BOM),
		"UTF-16LE":      encodedAs(t, unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
		"UTF-16BE":      encodedAs(t, unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
		"Windows-1252":  encodedAs(t, charmap.Windows1252),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			o, repo := newOffice(t, ""), gittest.New(t)
			repo.Commit("Start", gittest.Files{"name.c": save(nameReader(""))})
			child := repo.Clone()
			fix := repo.Commit("Fix a buffer overflow", gittest.Files{"name.c": save(nameReader(lengthCheck))})

			claims := checkedClaims(t, repo, "`copy_name()` in name.c:8 overflows, and `copy_name()` is reached first.\n\n"+
				"```c\nlog_event(\"café: l’entrée\");\nreturn log_event(\"crème brûlée\");\n```\n")
			for _, claim := range claims {
				if claim.Status != cases.ClaimConfirmed {
					t.Errorf("%s is %s: %s", claim.Text, claim.Status, claim.Evidence)
				}
			}
			wantText(t, claims[0].Evidence, "name.c:8, in copy_name()")
			wantText(t, claims[len(claims)-1].Evidence, "2 of 2 lines match name.c:9,")

			wantText(t, o.run(0, "fixes", "--repo", repo.Dir, "--json").stdout, "at name.c:6: if (length > room)")
			got := decodeLines[fork.Finding](t, o.run(0, "fork", "--repo", child.Dir, "--parent", repo.Dir, "--commit", fix, "--json").stdout)
			if len(got) != 1 || got[0].Status != fork.Missing || got[0].Sites[0].Fork.Function != "copy_name" {
				t.Errorf("the fork: %+v", got)
			}

			out := t.TempDir()
			o.run(0, "threat-model", "--repo", repo.Dir, "--out", out)
			text, err := os.ReadFile(filepath.Join(out, "threat-model.md"))
			if err != nil {
				t.Fatal(err)
			}
			wantText(t, string(text), "name.c:13")
			o.run(0, "threat-model", "--repo", repo.Dir, "--out", out, "--check")
		})
	}
}

func TestCodeThatCannotBeReadContradictsNothing(t *testing.T) {
	t.Parallel()
	for cause, saved := range map[string]string{
		"UTF-16 without a byte order mark": encodedAs(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM))(nameReader("")),
		"its line ends are mixed":          "// A notice.\n" + strings.ReplaceAll(nameReader(""), "\n", "\r"),
	} {
		repo := gittest.New(t)
		repo.Commit("Start", gittest.Files{"name.c": saved})
		claims := checkedClaims(t, repo, "`copy_name()` in name.c:7 overflows.")
		if len(claims) != 1 || claims[0].Status != cases.ClaimUncheckable || !strings.Contains(claims[0].Evidence, cause) {
			t.Errorf("where %s: %+v", cause, claims)
		}
	}
}

func TestAResourceThatCannotBeReadHidesNoFix(t *testing.T) {
	t.Parallel()
	unmarked := encodedAs(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM))
	for beside, want := range map[string]fork.Status{"strings.rc": fork.Missing, "other.c": fork.Unsure} {
		o, repo := newOffice(t, ""), gittest.New(t)
		repo.Commit("Start", gittest.Files{"name.c": nameReader("")})
		child := repo.Clone()
		fix := repo.Commit("Fix a buffer overflow", gittest.Files{"name.c": nameReader(lengthCheck), beside: unmarked("// The name is too long.\n")})
		got := decodeLines[fork.Finding](t, o.run(0, "fork", "--repo", child.Dir, "--parent", repo.Dir, "--parent-paths", "*", "--commit", fix, "--json").stdout)
		if len(got) != 1 || got[0].Status != want {
			t.Errorf("beside %s, the fix is %+v, want %s", beside, got, want)
		}
	}
}

func TestAVersionFileThatCannotBeReadLeavesOnlyTheVersionOpen(t *testing.T) {
	t.Parallel()
	repo, unmarked := gittest.New(t), encodedAs(t, unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM))
	repo.Tag("relay-1_0_0", repo.Commit("Start", gittest.Files{"name.c": nameReader(""), "version.rc": unmarked("FILEVERSION 1.0.7\n")}))
	repo.Tag("relay-1_1_0", repo.Commit("Release", nil))
	claims := checkedClaims(t, repo, "Tested on relay 1.0.7.\n\n`copy_name()` in name.c:400 overflows.")
	if len(claims) != 2 || claims[0].Status != cases.ClaimUncheckable || claims[1].Status != cases.ClaimContradicted {
		t.Fatalf("the claims are %+v", claims)
	}
	wantText(t, claims[0].Evidence, "version.rc", "byte order mark")
}

func TestAnEndingInCapitalsIsCode(t *testing.T) {
	t.Parallel()
	o, repo := newOffice(t, ""), gittest.New(t)
	repo.Commit("Start", gittest.Files{"NAME.C": nameReader("")})
	repo.Commit("Fix a buffer overflow", gittest.Files{"NAME.C": nameReader(lengthCheck)})
	wantText(t, o.run(0, "fixes", "--repo", repo.Dir, "--json").stdout, "at NAME.C:6: if (length > room)")
	claims := checkedClaims(t, repo, "NAME.C:8 overflows after a read from timer.C.")
	if len(claims) != 1 || claims[0].Status != cases.ClaimConfirmed || claims[0].Function != "copy_name" {
		t.Errorf("the claims are %+v", claims)
	}
}
