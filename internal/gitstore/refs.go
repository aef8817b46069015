package gitstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"docket/internal/gitcmd"
)

// A Ref is a branch, a remote-tracking branch or a tag.
type Ref struct {
	Name   string // in full, such as "refs/tags/v1.0"
	Commit ID     // annotated tags are followed
}

// Refs returns the branches, remote-tracking branches and tags that lead to a
// commit, by name. Pull-request refs, notes and the stash are left out, and so
// are the pull requests that some people fetch as remote-tracking branches.
func (r *Repo) Refs(ctx context.Context) ([]Ref, error) {
	table, err := r.readRefs(ctx)
	for _, dir := range []string{"refs/heads", "refs/remotes", "refs/tags"} {
		if err == nil && !r.reftable {
			err = table.addLoose(dir)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("list refs: %w", err)
	}
	var refs []Ref
	reader, budget := r.NewReader(), r.newBudget()
	for _, name := range slices.Sorted(maps.Keys(table.values)) {
		if !isBranchOrTag(name) {
			continue
		}
		id, err := ParseID(table.values[name])
		if err != nil {
			continue // symbolic, and so a second name for another ref
		}
		if err := cmp.Or(ctx.Err(), budget.charge(reader)); err != nil {
			return nil, fmt.Errorf("list refs: %w", err)
		}
		switch id, err = reader.peel(id); {
		case err == nil:
			refs = append(refs, Ref{name, id})
		case !Skippable(err) && !errors.Is(err, ErrUnknownRevision):
			return nil, fmt.Errorf("read ref %q: %w", name, err)
		}
	}
	return refs, nil
}

func isBranchOrTag(name string) bool {
	if rest, ok := strings.CutPrefix(name, "refs/remotes/"); ok {
		_, branch, _ := strings.Cut(rest, "/")
		group, rest, _ := strings.Cut(branch, "/")
		number, _, _ := strings.Cut(rest, "/")
		numbered := number != "" && strings.Trim(number, "0123456789") == ""
		return !numbered || group != "pr" && group != "pull" && group != "merge-requests"
	}
	return strings.HasPrefix(name, "refs/heads/") || strings.HasPrefix(name, "refs/tags/")
}

// A refTable holds the refs that are stored together, and looks up the others.
type refTable struct {
	repo   *Repo
	values map[string]string
}

func (r *Repo) readRefs(ctx context.Context) (refTable, error) {
	var text string
	var err error
	if r.reftable {
		text, err = r.askGitForRefs(ctx)
	} else {
		text, err = r.common.text("packed-refs", maxRefsFile)
	}
	table := refTable{r, map[string]string{}}
	for line := range strings.Lines(text) {
		if id, name, ok := strings.Cut(strings.TrimSpace(line), " "); ok && id != "#" {
			table.values[name] = id
		}
	}
	return table, err
}

// askGitForRefs lists refs in the form of packed-refs. Git would wait for ever
// on a pipe in the repository, hence the deadline.
func (r *Repo) askGitForRefs(ctx context.Context) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	for _, f := range []folder{r.own, r.common} {
		if err := checkReftable(f); err != nil {
			return "", err
		}
	}
	out, err := gitcmd.Run(ctx, r.own.path(), "show-ref", "--head")
	if exit, ok := errors.AsType[*gitcmd.ExitError](err); ok && exit.Status == 1 {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("read reftable, which takes git 2.45 or later: %w", err)
	}
	return string(out), nil
}

// checkReftable refuses the links that git would follow.
func checkReftable(f folder) error {
	entries, err := f.list("reftable")
	for _, entry := range entries {
		if !entry.Type().IsRegular() {
			return fmt.Errorf("%w: %q in reftable is not a regular file", ErrUnsafe, entry.Name())
		}
	}
	return err
}

func (t refTable) addLoose(dir string) error {
	if len(dir) > MaxPathLength {
		return tooMany(MaxPathLength, "bytes in the name of a ref")
	}
	entries, err := t.repo.common.list(dir)
	for _, entry := range entries {
		switch name := dir + "/" + entry.Name(); {
		case err != nil || !validRefName(name):
		case entry.IsDir():
			err = t.addLoose(name)
		default:
			t.values[name], err = t.repo.common.line(name)
		}
	}
	return err
}

// lookup follows a ref to an id, which is zero if there is no such ref.
func (t refTable) lookup(name string) (ID, error) {
	for range maxIndirection + 1 {
		value, err := t.value(name)
		if value == "" || err != nil {
			return ID{}, err
		}
		target, symbolic := strings.CutPrefix(value, "ref:")
		if !symbolic {
			id, err := ParseID(strings.Fields(value)[0]) // FETCH_HEAD says more
			if err != nil {
				return ID{}, corrupt(fmt.Sprintf("ref %q holds no id", name))
			}
			return id, nil
		}
		name = strings.TrimSpace(target)
	}
	return ID{}, tooMany(maxIndirection, "refs to refs")
}

func (t refTable) value(name string) (value string, err error) {
	switch {
	case t.repo.reftable || !validRefName(name):
	case strings.HasPrefix(name, "refs/"):
		value, err = t.repo.common.line(name)
	case strings.HasSuffix(name, "HEAD") && !strings.Contains(name, "/"):
		value, err = t.repo.own.line(name)
	}
	if value == "" {
		value = t.values[name]
	}
	return value, err
}

func validRefName(name string) bool {
	for part := range strings.SplitSeq(name, "/") {
		if part == "" || part[0] == '.' || strings.HasSuffix(part, ".lock") || len(part) > 255 {
			return false
		}
	}
	return !strings.ContainsFunc(name, func(c rune) bool { return c <= ' ' || strings.ContainsRune("\x7f~^:?*[\\", c) })
}
