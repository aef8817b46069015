package desk

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/gitcmd"
	"docket/internal/gitstore"
	"docket/internal/history"
	"docket/internal/history/inputs"
	"docket/internal/history/rundir"
	"docket/internal/privatefs"
	"docket/internal/threat"
	"docket/internal/threat/document"
)

// openFolder checks the folder of a threat model, and returns that of its working material.
func (o *ThreatOptions) openFolder(ctx context.Context, target *filetree.Tree) (*rundir.Dir, error) {
	folder := o.abs(o.Out)
	work, err := rundir.Open(ctx, o.Dir, filepath.Join(folder, filepath.Base(history.DefaultOut)))
	if err != nil {
		return nil, err
	}
	if inside, err := filepath.Rel(folder, target.Dir); err == nil && filepath.IsLocal(inside) {
		return nil, fmt.Errorf("--out: %s holds the code itself; name a folder of its own", folder)
	}
	if _, err := os.Stat(folder); errors.Is(err, fs.ErrNotExist) {
		return work, nil
	}
	if inputs.ThroughLink(o.ModelPath(), target.Dir) {
		return nil, fmt.Errorf("%s is reached through a symbolic link; choose another --out", o.ModelPath())
	}
	if tracked, err := gitcmd.Tracked(ctx, filepath.Dir(folder), filepath.Base(folder)); err != nil || tracked {
		return nil, errors.Join(fmt.Errorf("--out: a draft is confidential, and git may track %s; choose another folder, and name a tracked model with --seed", folder), err)
	}
	return work, nil
}

// readDocument reads a file that a person named. The error of one that is not
// there wraps [fs.ErrNotExist].
func readDocument(name string) ([]byte, error) {
	info, err := os.Stat(name)
	var data []byte
	switch {
	case err != nil:
	case !info.Mode().IsRegular():
		err = fmt.Errorf("%s is not a regular file", name)
	case info.Size() > document.MaxSize:
		err = fmt.Errorf("%s is larger than %d MiB", name, document.MaxSize>>20)
	default:
		data, err = os.ReadFile(name)
	}
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	return data, nil
}

func parseModel(name string) (*document.Document, []byte, error) {
	data, err := readDocument(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil, cases.Refuse("%w: \"docket threat-model\" drafts one", err)
	} else if err != nil {
		return nil, nil, err
	}
	model, err := document.Parse(data)
	if err != nil {
		return nil, nil, cases.Refuse("%s: %w", name, err)
	}
	return model, data, nil
}

// replaceModel writes a model, unless a person has saved another since it was read.
func replaceModel(name string, read, content []byte) error {
	if now, _ := readDocument(name); !bytes.Equal(now, read) { // one that is not there reads as empty
		return fmt.Errorf("%s was edited meanwhile, and is left as it is: run the command again", name)
	}
	if err := privatefs.MakeDir(filepath.Dir(name)); err != nil {
		return err
	}
	return privatefs.WriteFile(name, content)
}

// ThreatQuestions returns what the threat model in a file leaves open.
func ThreatQuestions(name string) ([]threat.Question, error) {
	model, _, err := parseModel(name)
	if err != nil {
		return nil, err
	}
	return threat.Questions(model), nil
}

// AnswerThreatModel files an owner's answers, by the ids of their questions, and
// returns the number of questions that are still open.
func AnswerThreatModel(name string, answers map[string]string) (int, error) {
	model, read, err := parseModel(name)
	if err != nil {
		return 0, err
	}
	if err := threat.Answer(model, answers); err != nil {
		return 0, err
	}
	return len(threat.Questions(model)), replaceModel(name, read, model.Bytes())
}

// CheckThreatModel holds the model in a file to the rules, and verifies its
// citations in the code. The pin defaults to the commit that the model names, and
// a seed is taken as its previous version. Nothing is written.
func CheckThreatModel(ctx context.Context, name string, opts ThreatOptions) ([]document.Problem, error) {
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

func addHistoryFacts(ctx context.Context, facts *document.Facts, tree *filetree.Tree, opts ThreatOptions) error {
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

// A ThreatModel is a workspace's threat model.
type ThreatModel struct {
	Path string
	// Markdown may hold anything that a person wrote: render it without raw HTML.
	Markdown string
}

// ThreatModel returns the model of the workspace's latest audit, or nil if there
// is none. It is confidential, so a person who sees only public text gets nil.
func (d *Desk) ThreatModel(p Person) (*ThreatModel, error) {
	entries, err := os.ReadDir(d.workspace.Root)
	if err != nil || p.PublicOnly {
		return nil, err
	}
	latest, name := -1, ""
	for _, entry := range entries {
		digits, audit := strings.CutPrefix(entry.Name(), "audit_")
		file := filepath.Join(d.workspace.Root, entry.Name(), threat.File)
		if n, err := strconv.Atoi(digits); audit && err == nil && n > latest && entry.IsDir() {
			if info, err := os.Lstat(file); err == nil && info.Mode().IsRegular() {
				latest, name = n, file
			}
		}
	}
	if name == "" {
		return nil, nil
	}
	model, _, err := parseModel(name)
	if err != nil {
		return nil, err
	}
	return &ThreatModel{name, model.Markdown()}, nil
}
