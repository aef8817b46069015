package outbox_test

import (
	"context"
	"errors"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/cases"
	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
	"docket/internal/outbox"
)

// A destination shows a comment from some time on.
type destination struct {
	visibleFrom time.Time
	send        func() error
}

func (*destination) Destination(*cases.Effect) cases.Destination { return cases.ToGitHubIssues }

func (d *destination) Send(context.Context, *cases.Effect) (string, error) { return "", d.send() }

func (d *destination) Find(context.Context, *cases.Effect) (string, bool, error) {
	return "", !d.visibleFrom.IsZero() && !time.Now().Before(d.visibleFrom), nil
}

// flush stores an effect in a state, flushes it, and returns it as it is then stored.
func flush(t *testing.T, l *ledger.Ledger, state cases.EffectState, to *destination) *cases.Effect {
	t.Helper()
	store(t, l, state, 0)
	box := outbox.Outbox{Ledger: l, Now: time.Now, Senders: map[cases.ActionType]outbox.Sender{cases.ActionComment: to}}
	if _, err := box.Flush(t.Context(), outbox.Options{}); err != nil {
		t.Fatal(err)
	}
	e, err := l.Effect(t.Context(), 1, false)
	if err != nil {
		t.Fatal(err)
	}
	return e
}

func store(t *testing.T, l *ledger.Ledger, state cases.EffectState, attempts int) {
	t.Helper()
	e := &cases.Effect{ID: 1, Key: "comment", State: state, Attempts: attempts, Action: cases.Action{Type: cases.ActionComment}}
	if err := l.Update(t.Context(), func(tx *ledger.Tx) error { return tx.SaveEffect(t.Context(), e) }); err != nil {
		t.Fatal(err)
	}
}

func TestTheRequestOfAKilledSenderGetsTimeToLand(t *testing.T) {
	for landsAfter, wantSends := range map[time.Duration]int{8 * time.Second: 0, time.Hour: 1} {
		synctest.Test(t, func(t *testing.T) {
			sends := 0
			to := &destination{visibleFrom: time.Now().Add(landsAfter), send: func() error { sends++; return nil }}
			if e := flush(t, ledgertest.SQLite(t, time.Now), cases.EffectSending, to); e.State != cases.EffectSent || sends != wantSends {
				t.Errorf("landing after %s, it is %s after %d more sends, want %d", landsAfter, e.State, sends, wantSends)
			}
		})
	}
}

func TestASenderThatLostItsLockKeepsItsFailureToItself(t *testing.T) {
	l := ledgertest.SQLite(t, time.Now)
	to := &destination{send: func() error {
		store(t, l, cases.EffectSent, 2) // by the one who took over
		return &outbox.SendError{Err: errors.New("no connection")}
	}}
	if e := flush(t, l, cases.EffectApproved, to); e.State != cases.EffectSent {
		t.Errorf("what was sent is %s again", e.State)
	}
}

func TestAnInterruptedSendGetsTimeToLand(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, interrupt := context.WithCancel(t.Context())
		l, sends := ledgertest.SQLite(t, time.Now), 0
		to := &destination{visibleFrom: time.Now().Add(5 * time.Second), send: func() error {
			sends++
			interrupt()
			return ctx.Err()
		}}
		store(t, l, cases.EffectApproved, 0)
		box := outbox.Outbox{Ledger: l, Now: time.Now, Senders: map[cases.ActionType]outbox.Sender{cases.ActionComment: to}}
		if _, err := box.Flush(ctx, outbox.Options{}); !errors.Is(err, context.Canceled) {
			t.Errorf("the interrupted flush ended with %v", err)
		}
		tried, err := box.Flush(t.Context(), outbox.Options{})
		if err != nil || len(tried) != 1 || tried[0].State != cases.EffectSent || sends != 1 {
			t.Errorf("the next flush gave %v, %v, after %d sends in all", tried, err, sends)
		}
	})
}

func TestAnEffectThatWasTriedBeforeIsLookedForFirst(t *testing.T) {
	l := ledgertest.SQLite(t, time.Now)
	to := &destination{visibleFrom: time.Now(), send: func() error { t.Error("it was sent again"); return nil }}
	store(t, l, cases.EffectApproved, 1) // by a person, after its outcome was unknown
	box := outbox.Outbox{Ledger: l, Now: time.Now, Senders: map[cases.ActionType]outbox.Sender{cases.ActionComment: to}}
	if tried, err := box.Flush(t.Context(), outbox.Options{}); err != nil || len(tried) != 1 || tried[0].State != cases.EffectSent {
		t.Errorf("the flush gave %v, %v", tried, err)
	}
}
