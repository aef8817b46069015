package threatmodel

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/gitcmd"
	"docket/internal/history"
	"docket/internal/history/inputs"
	"docket/internal/history/rundir"
	"docket/internal/privatefs"
	"docket/internal/textfile"
	"docket/internal/threat"
	"docket/internal/threat/document"
)

// openFolder checks the folder of a threat model, and returns that of its working material.
func (o *Request) openFolder(ctx context.Context, target *filetree.Tree) (*rundir.Dir, error) {
	folder := o.abs(o.Out)
	work, err := rundir.Open(ctx, o.Dir, filepath.Join(folder, filepath.Base(history.DefaultOut)))
	if err != nil {
		return nil, err
	}
	if gitcmd.Within(folder, target.Dir) {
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
	data, err := textfile.Read(name, document.MaxSize)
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

// Questions returns what the threat model in a file leaves open.
func Questions(name string) ([]threat.Question, error) {
	model, _, err := parseModel(name)
	if err != nil {
		return nil, err
	}
	return threat.Questions(model), nil
}

// Answer files an owner's answers, by the ids of their questions, and
// returns the number of questions that are still open.
func Answer(name string, answers map[string]string) (int, error) {
	model, read, err := parseModel(name)
	if err != nil {
		return 0, err
	}
	if err := threat.Answer(model, answers); err != nil {
		return 0, err
	}
	return len(threat.Questions(model)), replaceModel(name, read, model.Bytes())
}

// A Model is a threat model for reading.
type Model struct {
	Path string
	// Markdown may hold anything that a person wrote: render it without raw HTML.
	Markdown string
}

// Latest returns the model of the latest audit in a workspace's folder, or nil if
// there is none.
func Latest(root string) (*Model, error) {
	entries, err := os.ReadDir(root)
	if err != nil {
		return nil, err
	}
	latest, name := -1, ""
	for _, entry := range entries {
		digits, audit := strings.CutPrefix(entry.Name(), "audit_")
		file := filepath.Join(root, entry.Name(), threat.File)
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
	return &Model{name, model.Markdown()}, nil
}
