package disclosure_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"docket/internal/cases"
	"docket/internal/disclosure"
	"docket/internal/github"
	"docket/internal/github/githubtest"
	"docket/internal/ledger"
)

// track returns a tracker of ten reports that were accepted, on the fake's clock.
func track(t *testing.T) (*disclosure.Tracker, *githubtest.Server) {
	t.Helper()
	hub, dir := githubtest.New(t), t.TempDir()
	repo := hub.AddRepo("acme/gateway")
	for i := range 10 {
		id := repo.AddAdvisory(githubtest.Advisory{Author: "reporter", Reported: true, State: github.AdvisoryDraft}).ID
		if err := os.WriteFile(filepath.Join(dir, fmt.Sprint(i, ".md")), []byte("---\nchannel: pvr\nrepo: acme/gateway\nghsa: "+id+"\n---\n"), 0o640); err != nil {
			t.Fatal(err)
		}
	}
	l, err := ledger.OpenSQLite(t.Context(), filepath.Join(t.TempDir(), "ledger.db"), hub.Now)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = l.Close() })
	return &disclosure.Tracker{
		Ledger: l, GitHub: hub.Client(hub.AddUser("reporter")), Place: disclosure.Place{Workspace: dir, Folder: dir},
		AgedAfterDays: 30, DeadlineDays: 90, Zone: time.UTC, Now: hub.Now,
	}, hub
}

func TestFailuresThatTakeTime(t *testing.T) {
	for name, test := range map[string]struct {
		fault         githubtest.Fault
		unseen, asked int
	}{
		"a short rate limit is waited out":    {githubtest.Fault{Times: 1, Effect: githubtest.SecondaryLimit(0)}, 0, 21},
		"a cut answer is asked for again":     {githubtest.Fault{Times: 1, Effect: githubtest.CutBody()}, 0, 21},
		"one server error spares the others":  {githubtest.Fault{Times: 4, Effect: githubtest.Status(500)}, 1, 22},
		"an outage ends the check":            {githubtest.Fault{Effect: githubtest.Status(502)}, 10, 12},
		"a spent quota keeps what was learnt": {githubtest.Fault{Skip: 6, Effect: githubtest.PrimaryLimit(time.Hour)}, 7, 7},
	} {
		t.Run(name, func(t *testing.T) {
			tracker, hub := track(t)
			hub.Inject(test.fault)
			report, err := tracker.Check(t.Context(), disclosure.Options{})
			if err != nil {
				t.Fatal(err)
			}
			if counts := report.Counts(); counts.Unseen != test.unseen || counts.Changed != 10-test.unseen || len(hub.Requests()) != test.asked {
				t.Errorf("%s after %d requests", counts, len(hub.Requests()))
			}
		})
	}
}

func TestCrashBeforeTheFilesAreWritten(t *testing.T) {
	tracker, _ := track(t)
	announced := 0
	opts := disclosure.Options{Announce: func(context.Context, *ledger.Tx, *disclosure.Report) error {
		announced++
		return nil
	}}
	if _, err := tracker.Check(t.Context(), opts); err != nil {
		t.Fatal(err)
	}
	report, err := tracker.Check(t.Context(), opts)
	if err != nil {
		t.Fatal(err)
	}
	tracker.Record(report)
	name := filepath.Join(tracker.Place.Folder, "0.md")
	text, _ := os.ReadFile(name)
	if announced != 1 || !strings.Contains(string(text), "state: draft\n") || !report.Statuses[0].Has(cases.NeedPatch) {
		t.Errorf("announced %d times, and left %q", announced, text)
	}
	if info, err := os.Stat(name); err != nil || info.Mode().Perm() != 0o640 {
		t.Errorf("the file's mode is %v, %v", info.Mode(), err)
	}
}

func TestAMissingCommentsAPIIsAskedAgainAfterAWeek(t *testing.T) {
	const week = 7 * 24 * time.Hour
	tracker, hub := track(t)
	hub.Inject(githubtest.Fault{Path: "/repos/*/*/security-advisories/*/comments", Effect: githubtest.Status(404)})
	began := hub.Now()
	for _, step := range []struct {
		after    time.Duration
		requests int // for ten reports
	}{{0, 20}, {week - time.Second, 10}, {week, 20}} {
		tracker.Now = func() time.Time { return began.Add(step.after) }
		before := len(hub.Requests())
		if _, err := tracker.Check(t.Context(), disclosure.Options{}); err != nil || len(hub.Requests())-before != step.requests {
			t.Errorf("after %v: %d requests, and %v", step.after, len(hub.Requests())-before, err)
		}
	}
}
