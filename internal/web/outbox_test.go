package web_test

import (
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"docket/internal/cases"
	"docket/internal/config"
)

func TestOutboxSaysThatARestoredLedgerIsPaused(t *testing.T) {
	t.Parallel()
	const notice = "ledger is a restored backup"
	s := newSite(t, "", nil)
	s.signIn(cases.Viewer, false).get("/outbox").want(http.StatusOK).lacks(notice)

	elsewhere := t.TempDir()
	s.check(os.Mkdir(filepath.Join(elsewhere, ".docket"), 0o700))
	s.check(s.desk.BackUp(t.Context(), filepath.Join(elsewhere, ".docket", config.LedgerFile)))
	s.dir = elsewhere
	s.start("")
	viewer := s.signIn(cases.Viewer, false)
	viewer.get("/outbox").want(http.StatusOK, notice, "docket outbox resume")

	_, err := s.desk.Resume(t.Context(), operator)
	s.check(err)
	viewer.get("/outbox").want(http.StatusOK).lacks(notice)
}
