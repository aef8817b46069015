package threatmodel

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/history"
	"docket/internal/threat/document"
)

// Check holds the model in a file to the rules, and verifies its
// citations in the code. The pin defaults to the commit that the model names, and
// a seed is taken as its previous version. Nothing is written.
func Check(ctx context.Context, name string, opts Request) ([]document.Problem, error) {
	model, _, err := parseModel(opts.abs(name))
	if err != nil {
		return nil, err
	}
	var facts document.Facts
	if opts.Seed != "" {
		if facts.Previous, _, err = parseModel(opts.abs(opts.Seed)); err != nil {
			return nil, err
		}
	}
	tree, err := openTarget(ctx, opts.abs(opts.Repo), opts.Pin)
	if err != nil {
		return nil, err
	}
	defer tree.Close()
	var problems []document.Problem
	facts.Current = tree
	switch described := treeAt(ctx, tree.Repo, model.Commit()); {
	case described == nil && tree.Repo != nil && model.Commit() != "" && opts.Pin == "":
		problems = append(problems, document.Problem{Rule: document.RuleCitation,
			Message: "the repository lacks the header's Commit, so the citations were verified at HEAD; fetch it, or name a --pin"})
	case described != nil && opts.Pin == "":
		facts.Current, opts.Pin = described, model.Commit()
	case described != nil && described.Commit.ID != tree.Commit.ID:
		facts.Earlier = described
	}
	if err := addHistoryFacts(ctx, &facts, tree, opts); err != nil {
		return nil, err
	}
	return append(problems, document.Check(model, facts)...), ctx.Err()
}

func addHistoryFacts(ctx context.Context, facts *document.Facts, tree *filetree.Tree, opts Request) error {
	opts.Out = filepath.Join(opts.abs(opts.Out), filepath.Base(history.DefaultOut))
	triggers, _, err := detect(ctx, tree, opts.Options)
	if err != nil {
		return err
	}
	facts.Forked = len(triggers.Fork) > 0
	if tree.Repo == nil {
		return nil
	}
	// A shallow clone cannot say what is not in the history.
	if facts.Shallow = tree.Repo.Shallow(); facts.Shallow {
		return nil
	}
	log, err := tree.Repo.Log(ctx, []gitstore.ID{facts.Current.Commit.ID}, nil)
	if err != nil {
		return &history.RepositoryError{Err: err}
	}
	ids := make([]string, len(log))
	for i, commit := range log {
		ids[i] = commit.ID.String()
	}
	facts.InHistory = func(sha string) bool {
		return slices.ContainsFunc(ids, func(id string) bool { return strings.HasPrefix(id, sha) })
	}
	return nil
}
