package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"path"
	"regexp"
	"slices"
	"strings"
	"time"

	"docket/internal/gitstore"
	"docket/internal/symbols"
)

// A codeFact is a real function of a release, from which a report is made.
type codeFact struct {
	project, version, file, function string
	line, fileLines                  int
	quote                            string
	// callee is a function that it is said to call, and remark any further text.
	callee, remark string
}

// report words a fact in one of several ways, amid what real reports also hold.
func (f codeFact) report(random *rand.Rand) string {
	oneOf := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	text := oneOf("## Affected version\n{project} {version}", "Tested on {project} v{version}, Linux 6.1.0, gcc 12.2.0.", "Version: {version}") + "\n\n" +
		oneOf(
			"The function `{function}()` in `{file}` (line {line}) trusts a length from the peer.",
			"There is an overflow at {file}:{line}, in {function}().",
			"- **File:** `{file}:{line}`\n- **Function:** `{function}`",
			"```\n    #0 0x4f1a in __asan_memcpy /usr/src/sanitizer/asan_interceptors.cpp:22\n    #1 0x51c2 in {function} /src/{project}/{file}:{line}:7\n    #2 0x51f0 in main /tmp/poc.c:19:3\n```",
		) + "\n\nVulnerable code in {file}:\n\n```\n" + f.quote + "```\n\n"
	if f.callee != "" {
		text += oneOf("`{function}()` calls `"+f.callee+"()` on that input.", "The "+f.callee+"() call in {function}() has no bound.") + "\n\n"
	}
	text += f.remark + "\n\n" + oneOf("",
		"## Proof of concept\n```c\n#include <stdio.h>\nstatic int {project}_feed_input(char *p) {\n  return puts(p);\n}\nint main(void) { return {project}_feed_input(0); }\n```\nThe crash comes once `{project}_feed_input()` returns.",
		"## Suggested fix\nCall `{project}_check_bounds()` in `{file}` first:\n```diff\n@@ -1 +1 @@\n+  if(!{project}_check_bounds(n)) return -1;\n```",
		"The data comes from libfrob, where frob_read_frame() in src/frob_frame.c:8121 accepts it.",
	)
	return strings.NewReplacer("{project}", f.project, "{version}", f.version, "{file}", f.file, "{function}", f.function, "{line}", fmt.Sprint(f.line)).Replace(text)
}

// plantings each put one error in a fact. Other is a fact from another file.
func plantings() map[string]func(f *codeFact, other codeFact) {
	return map[string]func(*codeFact, codeFact){
		"invented function": func(f *codeFact, _ codeFact) { f.function = "process_" + f.function + "_payload" },
		"invented file": func(f *codeFact, _ codeFact) {
			f.file = strings.TrimSuffix(f.file, path.Ext(f.file)) + "_handler" + path.Ext(f.file)
		},
		"wrong file":    func(f *codeFact, other codeFact) { f.function = other.function },
		"past the end":  func(f *codeFact, _ codeFact) { f.line = 2*f.fileLines + 500 },
		"far line":      func(f *codeFact, _ codeFact) { f.line = (f.line+f.fileLines/2)%f.fileLines + 1 },
		"invented call": func(f *codeFact, _ codeFact) { f.callee = "strcat" },
		"invented quote": func(f *codeFact, _ codeFact) {
			f.quote = "int " + f.function + "(char *user_input) {\n  char local_buffer[128];\n  strcpy(local_buffer, user_input);\n  return handle_payload(local_buffer);\n}\n"
		},
		"invented option":  func(f *codeFact, _ codeFact) { f.remark = "Run `" + f.project + " --max-frame-backlog 9`." },
		"invented version": func(f *codeFact, _ codeFact) { f.remark = "It is in " + f.project + " " + f.version + "7 too." },
	}
}

func (t *claimTrial) planted(ctx context.Context, seed uint64) error {
	random := rand.New(rand.NewPCG(seed, 0))
	releases, err := t.recentReleases(ctx)
	if err != nil {
		return err
	}
	errorsToPlant := plantings()
	sorts := slices.Sorted(maps.Keys(errorsToPlant))
	for i := range t.most {
		release := releases[random.IntN(len(releases))]
		facts, err := t.twoFacts(ctx, release, random)
		if err != nil {
			return err
		}
		fact, filed := facts[0], release.Committer.When.AddDate(0, 0, 1+random.IntN(300))
		sound := fact
		if i%3 == 0 { // reporters' lines are often a little off
			sound.line = min(sound.line+random.IntN(30), sound.fileLines)
		}
		sort := sorts[i%len(sorts)]
		errorsToPlant[sort](&fact, facts[1])
		id := fact.file + "@" + fact.version
		if err := errors.Join(t.try(ctx, "no error", id, true, sound.report(random), filed), t.try(ctx, sort, id, false, fact.report(random), filed)); err != nil {
			return err
		}
	}
	return nil
}

type taggedRelease struct {
	*gitstore.Commit
	version string
}

// recentReleases returns those of the repository's last five years.
func (t *claimTrial) recentReleases(ctx context.Context) ([]taggedRelease, error) {
	refs, err := t.repo.Refs(ctx)
	if err != nil {
		return nil, err
	}
	pattern := regexp.MustCompile(`^refs/tags/(?:v|R_|[a-z]+-)?(\d+[._]\d+[._]\d+)$`)
	var (
		releases []taggedRelease
		newest   time.Time
	)
	for _, ref := range refs {
		if match := pattern.FindStringSubmatch(ref.Name); match != nil {
			commit, err := t.repo.NewReader().Commit(ref.Commit)
			if err != nil {
				return nil, err
			}
			releases = append(releases, taggedRelease{commit, strings.ReplaceAll(match[1], "_", ".")})
			if commit.Committer.When.After(newest) {
				newest = commit.Committer.When
			}
		}
	}
	if len(releases) == 0 {
		return nil, errors.New("the repository has no release tags")
	}
	return slices.DeleteFunc(releases, func(r taggedRelease) bool { return r.Committer.When.Before(newest.AddDate(-5, 0, 0)) }), nil
}

// twoFacts picks a function in each of two files of some size.
func (t *claimTrial) twoFacts(ctx context.Context, release taggedRelease, random *rand.Rand) ([]codeFact, error) {
	reader := t.repo.NewReader()
	files, err := reader.Files(ctx, release.Tree, sourceFiles{})
	if err != nil {
		return nil, err
	}
	var facts []codeFact
	for _, i := range random.Perm(len(files)) {
		data, err := reader.Blob(files[i].ID)
		if err != nil {
			return nil, err
		}
		lines := slices.Collect(strings.Lines(string(data)))
		functions := slices.DeleteFunc(symbols.Functions(symbols.LanguageOf(files[i].Path), data), func(f symbols.Function) bool { return f.End-f.Start < 12 })
		if len(functions) == 0 || len(lines) < 400 {
			continue
		}
		function := functions[random.IntN(len(functions))]
		line := function.Start + 2 + random.IntN(function.End-function.Start-8)
		facts = append(facts, codeFact{
			project: t.project, version: release.version, file: files[i].Path, function: function.Name,
			line: line, fileLines: len(lines), quote: strings.Join(lines[line-1:line+5], ""),
		})
		if len(facts) == 2 {
			return facts, nil
		}
	}
	return nil, fmt.Errorf("release %s has too little code", release.version)
}
