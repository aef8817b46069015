package ledger_test

import (
	"crypto/rand"
	"testing"
	"time"

	"docket/internal/ledger"
	"docket/internal/ledger/ledgertest"
)

func TestHolderLearnsThatItsLockIsLost(t *testing.T) {
	t.Parallel()
	application := rand.Text()
	l, err := ledger.OpenPostgres(t.Context(), ledgertest.PostgresURL(t)+"&application_name="+application, time.Now)
	if err != nil {
		t.Fatal(err)
	}
	defer l.Close()
	held, unlock, err := l.Hold(t.Context(), "send")
	if err != nil {
		t.Fatal(err)
	}
	defer unlock()
	err = l.Update(held, func(*ledger.Tx) error { return nil })
	if err != nil {
		t.Fatalf("while the lock is held: %v", err)
	}

	// End this ledger's other connections, as a restart would.
	err = l.Update(t.Context(), func(tx *ledger.Tx) error {
		_, err := tx.SQL().ExecContext(t.Context(),
			`SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1 AND pid <> pg_backend_pid()`, application)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	select {
	case <-held.Done():
	case <-time.After(30 * time.Second):
		t.Fatal("the holder carries on without its lock")
	}
}
