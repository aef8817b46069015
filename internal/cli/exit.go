package cli

import (
	"errors"

	"docket/internal/cases"
)

// The exit statuses.
const (
	exitDone       = 0
	exitFailed     = 1 // finished, but a source, file or send failed
	exitRefused    = 2 // bad usage, or refused input
	exitRepository = 3 // the repository cannot be read
)

// errReported ends a command that has finished, and has already said what failed.
var errReported = errors.New("finished with failures")

// A repositoryError reports a git repository that cannot be read.
type repositoryError struct{ error }

func (e repositoryError) Unwrap() error { return e.error }

func exitStatus(err error) int {
	if err == nil {
		return exitDone
	}
	if _, ok := errors.AsType[repositoryError](err); ok {
		return exitRepository
	}
	if _, ok := errors.AsType[*cases.RefusedError](err); ok {
		return exitRefused
	}
	return exitFailed
}

// refused marks an error, if there is one, as the fault of the input.
func refused(err error) error {
	if err == nil {
		return nil
	}
	return &cases.RefusedError{Err: err}
}

// failedIf returns errReported if something failed.
func failedIf(failed bool) error {
	if failed {
		return errReported
	}
	return nil
}
