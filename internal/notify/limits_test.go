package notify_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/notify"
)

// Simulated time stands still while a process runs, so the test cuts the wait
// short, and reads from the error how long it would have been.
func TestAProgramGets30Seconds(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	started := filepath.Join(t.TempDir(), "started")
	go func() {
		defer cancel()
		for ctx.Err() == nil {
			if _, err := os.Stat(started); err == nil {
				return
			}
			time.Sleep(time.Millisecond)
		}
	}()
	_, err := notify.Program{Path: "/bin/sh", Args: []string{"-c", `: >"$0"; exec sleep 60`, started}}.Run(ctx, nil)
	if err == nil || !strings.Contains(err.Error(), "it has 30s to finish") {
		t.Errorf("got %v", err)
	}
}

func TestADigestLists15CasesOfEachSort(t *testing.T) {
	for n, rest := range map[int]int{15: 0, 16: 2} {
		var list notify.Shortlist
		for id := range cases.ID(n) {
			list.Add(&cases.Case{ID: 1 + id, Kind: cases.KindCVE, Score: float64(id / 2)})
		}
		d := (&notify.Inbox{Opened: list, Overdue: list}).Digest(false, time.Now())
		if first, last := d.Items[0].Case, d.Items[14].Case; first != 15 || last != cases.ID(17-n) {
			t.Errorf("of %d cases, the list runs from %s to %s", n, first, last)
		}
		if len(d.Items) != 2*15 || strings.Count(d.Text, "and 1 more") != rest {
			t.Errorf("of twice %d cases, %d are listed:\n%s", n, len(d.Items), d.Text)
		}
	}
}

func TestAChatMessageIsCutAt3800Bytes(t *testing.T) {
	fake := newRecorder(t)
	for size, cut := range map[int]bool{3800: false, 3801: true} {
		*fake = recorder{status: http.StatusOK, answer: "{}"}
		err := deliver(t, "ntfy://127.0.0.1/topic?scheme=http", "A title\n"+strings.Repeat("a", size-len("A title\n")))
		if err != nil || strings.Contains(fake.seen.String(), "lines left out: 1") != cut {
			t.Errorf("%d bytes: %v; it was sent %.200s", size, err, &fake.seen)
		}
	}
}
