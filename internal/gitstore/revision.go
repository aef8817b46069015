package gitstore

import (
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"runtime/debug"
	"slices"
	"strconv"
	"strings"
)

const (
	minAbbreviation = 4
	maxGenerations  = 10_000_000
)

// Resolve returns the commit that a person means by revision: HEAD, a branch, a
// tag, or a full or abbreviated id, followed by any of ~n, ^n and ^{commit}.
// If there is none, the error wraps [ErrUnknownRevision].
func (r *Repo) Resolve(ctx context.Context, revision string) (ID, error) {
	id, err := r.NewReader().resolve(ctx, revision)
	if err != nil {
		return ID{}, fmt.Errorf("resolve %.100q: %w", revision, err)
	}
	return id, nil
}

func (r *Reader) resolve(ctx context.Context, revision string) (ID, error) {
	name, steps := revision, ""
	if i := strings.IndexAny(revision, "~^"); i >= 0 {
		name, steps = revision[:i], strings.NewReplacer("^{commit}", "^0", "^{}", "^0").Replace(revision[i:])
	}
	id, err := r.resolveName(ctx, name)
	for steps != "" && err == nil {
		rest := strings.TrimLeft(steps[1:], "0123456789")
		n := 1
		if digits := steps[1 : len(steps)-len(rest)]; digits != "" {
			n, err = strconv.Atoi(digits)
		}
		switch {
		case err != nil || n > maxGenerations || steps[0] != '~' && steps[0] != '^':
			err = ErrUnknownRevision
		case steps[0] == '~':
			for ; n > 0 && err == nil; n-- {
				id, err = r.parent(ctx, id, 1)
			}
		case n > 0:
			id, err = r.parent(ctx, id, n)
		}
		steps = rest
	}
	return id, err
}

func (r *Reader) parent(ctx context.Context, id ID, n int) (ID, error) {
	c, err := r.Commit(id)
	if err != nil {
		return ID{}, err
	}
	if n > len(c.Parents) {
		return ID{}, fmt.Errorf("%w: commit %s has no parent %d", ErrUnknownRevision, id.Short(), n)
	}
	return c.Parents[n-1], ctx.Err()
}

// resolveName tries the meanings of a name in git's order. A full id comes
// first, so that no ref can pose as one.
func (r *Reader) resolveName(ctx context.Context, name string) (ID, error) {
	if id, err := ParseID(name); err == nil && int(id.size) == r.repo.hashSize {
		return r.peel(id)
	}
	if name == "@" {
		name = "HEAD"
	}
	table, err := r.repo.readRefs(ctx)
	if err != nil {
		return ID{}, err
	}
	for _, form := range []string{"%s", "refs/%s", "refs/tags/%s", "refs/heads/%s", "refs/remotes/%s", "refs/remotes/%s/HEAD"} {
		id, err := table.lookup(fmt.Sprintf(form, name))
		if err != nil {
			return ID{}, err
		}
		if !id.IsZero() {
			return r.peel(id)
		}
	}
	if name == "HEAD" {
		return ID{}, fmt.Errorf("%w: the current branch has no commits", ErrUnknownRevision)
	}
	if i := strings.LastIndex(name, "-g"); i > 0 { // as git describe prints it
		name = name[i+2:]
	}
	return r.expand(strings.ToLower(name))
}

// expand returns the one commit that an abbreviated id leads to.
func (r *Reader) expand(digits string) (ID, error) {
	ids, err := r.repo.idsWithPrefix(digits)
	if err != nil {
		return ID{}, err
	}
	var found ID
	for _, id := range ids {
		switch id, err := r.peel(id); {
		case errors.Is(err, ErrUnknownRevision) || Skippable(err):
		case err != nil:
			return ID{}, err
		case !found.IsZero() && found != id:
			return ID{}, fmt.Errorf("%w: several commits start with these digits; give more", ErrUnknownRevision)
		default:
			found = id
		}
	}
	if found.IsZero() {
		return ID{}, ErrUnknownRevision
	}
	return found, nil
}

func (r *Repo) idsWithPrefix(digits string) (ids []ID, err error) {
	defer catchFault(debug.SetPanicOnFault(true), &err)
	if len(digits) < minAbbreviation || len(digits) > 2*r.hashSize {
		return nil, ErrUnknownRevision
	}
	lowest, err := hex.DecodeString(digits + strings.Repeat("0", 2*r.hashSize-len(digits)))
	if err != nil {
		return nil, ErrUnknownRevision
	}
	for _, p := range r.packs {
		for i := p.search(lowest); i < p.fanout[256] && strings.HasPrefix(hex.EncodeToString(p.id(i)), digits); i++ {
			ids = append(ids, rawID(p.id(i)))
		}
	}
	for _, store := range r.stores {
		entries, err := store.list(digits[:2])
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if id, err := ParseID(digits[:2] + entry.Name()); err == nil && strings.HasPrefix(entry.Name(), digits[2:]) {
				ids = append(ids, id)
			}
		}
	}
	slices.SortFunc(ids, ID.Compare)
	return slices.Compact(ids), nil
}

// peel follows annotated tags to a commit.
func (r *Reader) peel(id ID) (ID, error) {
	for range maxIndirection + 1 {
		o, err := r.object(id)
		if _, missing := errors.AsType[*MissingError](err); missing {
			err = fmt.Errorf("%w: %w", ErrUnknownRevision, err)
		}
		if err != nil {
			return ID{}, err
		}
		if o.kind == kindCommit {
			return id, nil
		}
		if o.kind != kindTag {
			return ID{}, fmt.Errorf("%w: it names a %s, not a commit", ErrUnknownRevision, o.kind)
		}
		target, _ := cutField(string(o.data), "object ")
		if id, err = ParseID(target); err != nil {
			return ID{}, corrupt("tag names no object")
		}
	}
	return ID{}, tooMany(maxIndirection, "tags of tags")
}
