// Package notify carries a message out of docket: to a chat or mail service, to
// a webhook with a signature, or to a program.
//
// The address of a channel is a credential. No error from this package holds
// one, and no program that it runs inherits one.
package notify

import "time"

// defaultTimeout bounds one delivery.
const defaultTimeout = 30 * time.Second

// An Error is a failed delivery whose consequences are known.
type Error struct {
	Err error
	// MaybeDelivered is set if the receiver may have acted all the same.
	MaybeDelivered bool
	// Permanent is set if trying again cannot help until a person acts.
	Permanent bool
	// RetryAfter is how long the receiver asked to be left alone.
	RetryAfter time.Duration
}

func (e *Error) Error() string { return e.Err.Error() }
func (e *Error) Unwrap() error { return e.Err }
