package main

import (
	"cmp"
	"context"
	"encoding/csv"
	"encoding/gob"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"docket/internal/gitstore"
	"docket/internal/rank"
)

// baselineKeywords are the words by which history's R1 lists a commit.
const baselineKeywords = "cve- security vuln fix exploit audit signer owner authority overflow underflow reinit rounding slippage oracle"

// A project is a repository with labelled fixes.
type project struct {
	name, head, language string
	silent               map[string]bool // by the id of each labelled fix
	heldOut              bool
	examples             []example
}

// An example is one commit, as the ranking sees it.
type example struct {
	ID      string
	Keyword bool
	// Features index a table of names, and Values go with them.
	Features []int32
	Values   []float32

	fix, silent bool
}

// A corpus is all projects, with one table of feature names.
type corpus struct {
	projects []*project
	features featureTable
}

type featureTable struct {
	names []string
	index map[string]int32
}

func (t *featureTable) id(name string) int32 {
	id, ok := t.index[name]
	if !ok {
		if t.index == nil {
			t.index = map[string]int32{}
		}
		id = int32(len(t.names)) //nolint:gosec // there are a few thousand
		t.names, t.index[name] = append(t.names, name), id
	}
	return id
}

// loadCorpus reads the labels, and the features of each project's commits.
func loadCorpus(ctx context.Context, labels, clones, cache string) (*corpus, error) {
	projects, err := readProjects(labels)
	if err != nil {
		return nil, err
	}
	c := &corpus{projects: projects}
	for _, p := range projects {
		folder := strings.ReplaceAll(p.name, "/", "+")
		mined, err := cached(cache, folder+".gob", func() (minedProject, error) {
			return mineProject(ctx, filepath.Join(clones, folder), p.head)
		})
		if err != nil {
			return nil, fmt.Errorf("%s: %w", p.name, err)
		}
		ids := make([]int32, len(mined.Names))
		for i, name := range mined.Names {
			ids[i] = c.features.id(name)
		}
		p.examples = mined.Examples
		for i := range p.examples {
			e := &p.examples[i]
			e.silent, e.fix = p.silent[e.ID]
			for n, own := range e.Features {
				e.Features[n] = ids[own]
			}
		}
	}
	return c, nil
}

// readProjects holds out every fourth project in order of language.
func readProjects(dir string) ([]*project, error) {
	repos, err := readTable(filepath.Join(dir, "repos.tsv"))
	if err != nil {
		return nil, err
	}
	fixes, err := readTable(filepath.Join(dir, "fix-commits.tsv"))
	if err != nil {
		return nil, err
	}
	var projects []*project
	for _, repo := range repos {
		p := &project{name: repo["repo"], head: repo["head"], language: repo["language"], silent: map[string]bool{}}
		for _, fix := range fixes {
			if fix["repo"] == p.name {
				p.silent[fix["sha"]] = fix["announced"] == "no"
			}
		}
		if len(p.silent) > 0 {
			projects = append(projects, p)
		}
	}
	slices.SortStableFunc(projects, func(a, b *project) int { return cmp.Compare(a.language, b.language) })
	for i, p := range projects {
		p.heldOut = i%4 == 2
	}
	return projects, nil
}

// readTable reads tab-separated rows by the names in their first line.
func readTable(path string) ([]map[string]string, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	reader.Comma, reader.LazyQuotes = '\t', true
	lines, err := reader.ReadAll()
	if err != nil || len(lines) == 0 {
		return nil, fmt.Errorf("read %s: %w", path, cmp.Or(err, errors.New("no header")))
	}
	rows := make([]map[string]string, len(lines)-1)
	for i, line := range lines[1:] {
		rows[i] = map[string]string{}
		for column, name := range lines[0] {
			rows[i][name] = line[column]
		}
	}
	return rows, nil
}

// A minedProject is what the cache keeps of one project.
type minedProject struct {
	Names    []string
	Examples []example
}

func mineProject(ctx context.Context, dir, head string) (minedProject, error) {
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return minedProject{}, err
	}
	defer repo.Close()
	pin, err := repo.Resolve(ctx, head)
	if err != nil {
		return minedProject{}, err
	}
	log, err := repo.Log(ctx, []gitstore.ID{pin}, nil)
	if err != nil {
		return minedProject{}, err
	}
	commits, err := rank.Mine(ctx, repo, log, rank.Options{})
	var table featureTable
	keywords, examples := strings.Fields(baselineKeywords), make([]example, len(commits))
	for i, commit := range commits {
		e, message := &examples[i], strings.ToLower(commit.Message)
		e.ID = commit.ID.String()
		e.Keyword = slices.ContainsFunc(keywords, func(word string) bool { return strings.Contains(message, word) })
		for _, f := range commit.Features() {
			e.Features, e.Values = append(e.Features, table.id(f.Name)), append(e.Values, float32(f.Value))
		}
	}
	return minedProject{table.names, examples}, err
}

// cached returns what a file in dir holds, and otherwise mines and stores it.
// An empty dir keeps nothing.
func cached(dir, name string, mine func() (minedProject, error)) (mined minedProject, err error) {
	if dir == "" {
		return mine()
	}
	path := filepath.Join(dir, name)
	file, err := os.Open(path)
	if err == nil {
		defer file.Close()
		return mined, gob.NewDecoder(file).Decode(&mined)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return mined, err
	}
	if mined, err = mine(); err != nil {
		return mined, err
	}
	if file, err = os.Create(path); err != nil {
		return mined, err
	}
	return mined, errors.Join(gob.NewEncoder(file).Encode(mined), file.Close())
}
