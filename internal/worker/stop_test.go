package worker_test

import (
	"context"
	"log/slog"
	"net/http"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/testkit"
	"docket/internal/worker"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestARunningTaskGetsFiveSecondsToFinish(t *testing.T) {
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, "docket.yml"), []byte("watch: {feeds: [kev], endpoints: {kev: 'https://feeds.test'}}"), 0o600))
	workspace, err := config.Load(t.Context(), config.Options{Dir: dir, File: "docket.yml", Getenv: func(string) string { return "" }})
	check(t, err)
	synctest.Test(t, func(t *testing.T) {
		ctx, stop := context.WithCancel(t.Context())
		var stopped time.Time
		silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
			stopped = time.Now()
			stop()
			<-r.Context().Done()
		})
		d, err := desk.Open(ctx, workspace, desk.Options{Create: true, HTTP: testkit.ClientOf(t, silent)})
		check(t, err)
		defer d.Close()
		w, err := worker.Open(ctx, d, slog.New(slog.DiscardHandler))
		check(t, err)
		defer w.Close()
		if err := w.Run(ctx); err != nil || time.Since(stopped).Truncate(time.Second) != 5*time.Second {
			t.Errorf("it ended %v after it was told to, with %v", time.Since(stopped), err)
		}
	})
}
