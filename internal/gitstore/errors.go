package gitstore

import (
	"errors"
	"fmt"

	"docket/internal/textfile"
)

// The limits past which reading fails with [ErrLimit].
const (
	// MaxObjectSize is the size of the largest file, tree or commit, in bytes.
	MaxObjectSize = 64 << 20
	// MaxTreeDepth is the deepest nesting of folders.
	MaxTreeDepth = 512
	// MaxPathLength is the length of the longest path, in bytes.
	MaxPathLength = 4096
	// MaxTreeEntries is the most files and folders that one listing visits, or
	// that differ in one comparison.
	MaxTreeEntries = 1_000_000
	// MaxChanges is the most changed files in one call of [Repo.Changes].
	MaxChanges = 5_000_000

	maxDeltaDepth  = 10_000    // git writes at most 4095
	maxChainBytes  = 4 << 30   // produced on the way to one object
	maxTreeBytes   = 256 << 20 // read for one listing or comparison
	maxPathBytes   = 192 << 20
	maxIndirection = 15 // symbolic refs, tags of tags, alternates
	maxSmallFile   = 4 << 20
	maxRefsFile    = 256 << 20
)

var (
	// ErrNotRepository reports a folder that is neither the top of a work tree
	// nor a git directory.
	ErrNotRepository = errors.New("not the top level of a git repository")
	// ErrPartialClone reports a repository that expects to fetch objects as
	// they are read.
	ErrPartialClone = errors.New("the repository is a partial clone; clone it again without --filter")
	// ErrUnsafe reports a git directory that holds a pipe or a device, or that
	// leads to the contents of another repository.
	ErrUnsafe = errors.New("unsafe git directory")
	// ErrUnknownRevision reports a revision that names no commit, or several.
	ErrUnknownRevision = errors.New("unknown revision")
	// ErrCorrupt reports data that is not in a format that git writes.
	ErrCorrupt = errors.New("corrupt repository")
	// ErrLimit reports data past one of the package's limits.
	ErrLimit = errors.New("limit exceeded")
)

// A MissingError reports an object that the repository refers to and lacks.
type MissingError struct{ ID ID }

func (e *MissingError) Error() string { return fmt.Sprintf("object %s is missing", e.ID) }

// Skippable reports whether err concerns one object alone, which is missing, too
// large or in an unmarked encoding, so that a caller can list it and go on.
func Skippable(err error) bool {
	_, missing := errors.AsType[*MissingError](err)
	_, large := errors.AsType[*TooLargeError](err)
	return missing || large || errors.Is(err, textfile.ErrUnmarked)
}

// A TooLargeError reports an object above [MaxObjectSize]. It wraps [ErrLimit].
type TooLargeError struct{ Size uint64 }

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("%d bytes is above the limit of %d MiB", e.Size, MaxObjectSize>>20)
}

func (e *TooLargeError) Unwrap() error { return ErrLimit }

func corrupt(reason string) error { return fmt.Errorf("%w: %s", ErrCorrupt, reason) }

func tooMany(limit int64, what string) error {
	return fmt.Errorf("%w: more than %d %s", ErrLimit, limit, what)
}
