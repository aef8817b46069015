package cli_test

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/text"
	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"docket/internal/cli"
	"docket/internal/testkit"
)

// A listing is a run of shell commands in the manual: a fenced block, or the
// examples in a command's help.
type listing struct{ place, script string }

// An invocation is one use of docket in a listing.
type invocation struct {
	args []string
	// stdout is the file that its output is sent to, if any.
	stdout string
	// dressed is set if the listing gives it a user or variables of its own.
	dressed bool
}

func (in invocation) String() string { return "docket " + strings.Join(in.args, " ") }

// manual returns every listing that mentions docket.
func manual(t *testing.T) []listing {
	t.Helper()
	pages, err := filepath.Glob(filepath.Join(testkit.ModuleRoot(), "docs", "*.md"))
	if err != nil {
		t.Fatal(err)
	}
	listings := helpListings(cli.Tree())
	for _, page := range append(pages, filepath.Join(testkit.ModuleRoot(), "README.md")) {
		source, err := os.ReadFile(page)
		if err != nil {
			t.Fatal(err)
		}
		listings = append(listings, pageListings(filepath.Base(page), source)...)
	}
	return slices.DeleteFunc(listings, func(l listing) bool { return !strings.Contains(l.script, "docket ") })
}

func helpListings(cmd *cobra.Command) []listing {
	listings := []listing{{cmd.CommandPath() + " --help", cmd.Example}}
	for _, child := range cmd.Commands() {
		listings = append(listings, helpListings(child)...)
	}
	return listings
}

func pageListings(name string, source []byte) []listing {
	var listings []listing
	// The walk fails only if this function does.
	_ = ast.Walk(goldmark.DefaultParser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
		if block, ok := node.(*ast.FencedCodeBlock); ok && entering {
			listings = append(listings, listing{name, scriptIn(string(block.Language(source)), string(block.Lines().Value(source)))})
		}
		return ast.WalkContinue, nil
	})
	return listings
}

// scriptIn returns what a person would type of a fenced block.
func scriptIn(language, block string) string {
	switch language {
	case "sh", "bash", "shell":
		return block
	case "console", "text", "":
		var typed strings.Builder
		for line := range strings.Lines(strings.ReplaceAll(block, "\\\n", "")) {
			command, prompted := strings.CutPrefix(line, "$ ")
			if prompted || (language != "console" && strings.HasPrefix(line, "docket ")) {
				typed.WriteString(command)
			}
		}
		return typed.String()
	default:
		return ""
	}
}

// invocations reads a listing as a shell would.
func (l listing) invocations(t *testing.T) []invocation {
	t.Helper()
	file, err := syntax.NewParser().Parse(strings.NewReader(l.script), l.place)
	if err != nil {
		t.Fatalf("%v in:\n%s", err, l.script)
	}
	var found []invocation
	syntax.Walk(file, func(node syntax.Node) bool {
		if statement, ok := node.(*syntax.Stmt); ok {
			if in, ok := invocationIn(t, statement); ok {
				found = append(found, in)
			}
		}
		return true
	})
	return found
}

func invocationIn(t *testing.T, statement *syntax.Stmt) (invocation, bool) {
	t.Helper()
	call, ok := statement.Cmd.(*syntax.CallExpr)
	if !ok {
		return invocation{}, false
	}
	words := expanded(t, call.Args...)
	for _, launcher := range [][]string{{"docket"}, {"go", "run", "./cmd/docket"}, {"sudo", "-u", "docket", "docket"}} {
		if len(words) < len(launcher) || !slices.Equal(words[:len(launcher)], launcher) {
			continue
		}
		in := invocation{args: words[len(launcher):], dressed: len(call.Assigns) > 0 || words[0] == "sudo"}
		for _, redirect := range statement.Redirs {
			if redirect.Op == syntax.RdrOut && redirect.N == nil {
				in.stdout = expanded(t, redirect.Word)[0]
			}
		}
		return in, true
	}
	return invocation{}, false
}

// expanded unquotes words. Variables and substitutions get a stand-in, and run nothing.
func expanded(t *testing.T, words ...*syntax.Word) []string {
	t.Helper()
	const standIn = "unknown"
	fields, err := expand.Fields(&expand.Config{
		Env: expand.FuncEnviron(func(name string) string {
			if name == "IFS" {
				return ""
			}
			return standIn
		}),
		CmdSubst: func(w io.Writer, _ *syntax.CmdSubst) error {
			_, err := io.WriteString(w, standIn)
			return err
		},
	}, words...)
	if err != nil {
		t.Fatal(err)
	}
	return fields
}
