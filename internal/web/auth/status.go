package auth

import (
	"context"
	"errors"
	"net/http"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/ledger"
)

var (
	// ErrNotFound refuses an address that leads to nothing.
	ErrNotFound = errors.New("there is nothing at this address")

	errWrongMethod = errors.New("this address does not take that method")
	errProvider    = errors.New("the sign-in provider failed")
)

// Status returns the HTTP status of a handler's error. The message of one that
// gives 500 is for the operator, and not for the response.
func Status(err error) int {
	var refused *cases.RefusedError
	var tooLarge *http.MaxBytesError
	switch {
	case errors.Is(err, desk.ErrStranger):
		return http.StatusUnauthorized
	case errors.Is(err, desk.ErrForbidden):
		return http.StatusForbidden
	case errors.Is(err, ErrNotFound), errors.Is(err, ledger.ErrNoCase):
		return http.StatusNotFound
	case errors.Is(err, errWrongMethod):
		return http.StatusMethodNotAllowed
	case errors.Is(err, desk.ErrStale):
		return http.StatusConflict
	case errors.As(err, &tooLarge):
		return http.StatusRequestEntityTooLarge
	case errors.Is(err, errProvider):
		return http.StatusBadGateway
	case errors.As(err, &refused):
		return http.StatusBadRequest
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled):
		return http.StatusServiceUnavailable
	}
	return http.StatusInternalServerError
}

// Unreadable refuses a request whose body could not be read, and names the limit
// if that is why.
func Unreadable(err error) error {
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return cases.Refuse("%w: the limit is %d MiB", err, MaxBody>>20)
	}
	return cases.Refuse("the request cannot be read: %w", err)
}
