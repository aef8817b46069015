package outbox

import (
	"errors"
	"time"

	"docket/internal/notify"
)

// FromNotify says what a failed webhook, program or message means for the effect
// behind it.
func FromNotify(err error, now time.Time) error {
	failure, ok := errors.AsType[*notify.Error](err)
	if !ok {
		return err
	}
	return &SendError{Err: err, MaybeApplied: failure.MaybeDelivered, Permanent: failure.Permanent, NotBefore: now.Add(failure.RetryAfter)}
}
