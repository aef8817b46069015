package outbox_test

import (
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger/ledgertest"
	"docket/internal/outbox"
)

func TestAnAbandonedEffectIsSentAgainAfterTenSeconds(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		began := time.Now()
		e := flush(t, ledgertest.SQLite(t, time.Now), cases.EffectSending, &destination{send: func() error { return nil }})
		if e.State != cases.EffectSent || time.Since(began) != 10*time.Second {
			t.Errorf("it is %s after %v", e.State, time.Since(began))
		}
	})
}

func TestThePauseAfterAFailureDoublesFrom15SecondsToAboutAnHour(t *testing.T) {
	l, now := ledgertest.SQLite(t, time.Now), time.Now()
	to := &destination{send: func() error { return errors.New("no connection") }}
	box := outbox.Outbox{Ledger: l, Now: func() time.Time { return now }, Senders: map[cases.ActionType]outbox.Sender{cases.ActionComment: to}}
	store(t, l, cases.EffectApproved, 0)
	for i, seconds := range []float64{15, 30, 60, 120, 240, 480, 960, 1920, 3840, 3840} {
		tried, err := box.Flush(t.Context(), outbox.Options{})
		if err != nil || len(tried) != 1 || tried[0].RetryAt.Sub(now).Seconds() != seconds {
			t.Fatalf("attempt %d gave %+v, %v; want a pause of %g s", i+1, tried, err, seconds)
		}
	}
}
