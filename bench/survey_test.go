package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"docket/internal/cli"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/gitstore/gittest"
	"docket/internal/testkit"
	"docket/internal/web"
)

func TestTheSurveyTimesEveryCommandRouteAndTool(t *testing.T) {
	s := &survey{feeds: []string{filepath.Join(testkit.ModuleRoot(), "example", "feeds", "nvd.json")}, repeats: 1}
	least := scale{
		name: "least", cases: 180, records: 20, advisories: 2, findings: 20, issues: 30,
		reports: 7, disclosures: 3, deliveries: 2, people: 3, repository: released(t),
	}
	err := withRig(t.Context(), func(r *rig) error {
		for _, a := range areas() {
			if err := s.visit(t.Context(), r, a, least, new(sheet)); err != nil {
				t.Errorf("%s: %v", a.name, err)
			}
		}
		for _, untimed := range slices.Concat(untimedCommands(s.timed), untimedRoutes(t, s.timed), untimedTools(t, r, s.timed)) {
			t.Errorf("the survey does not time %s", untimed)
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
}

// released returns a repository with a release, and enough code to write reports on.
func released(t *testing.T) string {
	files := gittest.Files{}
	for _, name := range []string{"parse", "route"} {
		for n := range 30 {
			files["src/"+name+".c"] += fmt.Sprintf("int %s_field_%d(int length)\n{\n%s\treturn length;\n}\n\n",
				name, n, strings.Repeat("\tlength += 1;\n", 12))
		}
	}
	repo := gittest.New(t)
	repo.Tag("v1.0.0", repo.Commit("Add the parser", files))
	repo.Commit("Fix an overflow", gittest.Files{"src/limit.c": "int limit = 1;\n"})
	return repo.Dir
}

func untimedCommands(timed itinerary) (untimed []string) {
	root, seen := cli.Tree(), map[*cobra.Command]bool{}
	for _, args := range timed.commands {
		found, _, _ := root.Find(args)
		seen[found] = true
	}
	var walk func(*cobra.Command)
	walk = func(c *cobra.Command) {
		// A command that has subcommands may do nothing but list them.
		if !seen[c] && !c.HasSubCommands() {
			untimed = append(untimed, c.CommandPath())
		}
		for _, sub := range c.Commands() {
			walk(sub)
		}
	}
	walk(root)
	return untimed
}

func untimedRoutes(t *testing.T, timed itinerary) (untimed []string) {
	workspace, err := config.Load(t.Context(), config.Options{Dir: t.TempDir(), Getenv: func(string) string { return "" }})
	if err != nil {
		t.Fatal(err)
	}
	d, err := desk.Open(t.Context(), workspace, desk.Options{Create: true})
	if err != nil {
		t.Fatal(err)
	}
	defer d.Close()
	site, err := web.New(d, web.Options{})
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	for _, route := range site.Routes() {
		mux.Handle(route.Pattern, site)
		untimed = append(untimed, route.Pattern)
	}
	for _, request := range timed.requests {
		_, pattern := mux.Handler(httptest.NewRequestWithContext(t.Context(), request.method, request.path, nil))
		untimed = slices.DeleteFunc(untimed, func(other string) bool { return other == pattern })
	}
	return untimed
}

func untimedTools(t *testing.T, r *rig, timed itinerary) (untimed []string) {
	session, err := r.startAgent(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	offered, err := session.ListTools(t.Context(), &sdk.ListToolsParams{})
	if err != nil {
		t.Fatal(err)
	}
	for _, tool := range offered.Tools {
		if !slices.Contains(timed.tools, tool.Name) {
			untimed = append(untimed, "the tool "+tool.Name)
		}
	}
	return untimed
}
