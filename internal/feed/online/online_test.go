package online_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"docket/internal/feed/feedtest"
	"docket/internal/feed/online"
	"docket/internal/testkit"
	"docket/internal/vuln"
)

const day = 24 * time.Hour

func today() time.Time { return time.Date(2026, time.September, 5, 12, 0, 0, 0, time.UTC) }

func daysAgo(n int) time.Time { return today().Add(-time.Duration(n) * day) }

// start serves a fake on loopback, with the clocks of both sides stopped.
func start(t *testing.T, o feedtest.Options) (*feedtest.Server, online.Options) {
	o.Now = today
	fake := feedtest.Start(t, o)
	return fake, online.Options{BaseURL: fake.URL, Now: today}
}

// overPipes serves a handler under a name that is not loopback, so that a
// source paces itself, over connections that a synctest bubble can wait on.
func overPipes(t *testing.T, handler http.Handler) online.Options {
	return online.Options{BaseURL: "https://feeds.test", HTTP: testkit.ClientOf(t, handler)}
}

// An outcome is a whole read: its batches joined, and the error that ended it.
type outcome struct {
	vuln.Batch
	err error
}

func read(ctx context.Context, source *online.Source, since time.Time) (o outcome) {
	for batch, err := range source.Read(ctx, since) {
		if o.err = err; err != nil {
			continue
		}
		o.Records = append(o.Records, batch.Records...)
		o.Exploited = append(o.Exploited, batch.Exploited...)
		o.Forecasts = append(o.Forecasts, batch.Forecasts...)
		o.Problems = append(o.Problems, batch.Problems...)
		o.Done, o.Total = batch.Done, batch.Total
		if !batch.Covered.IsZero() {
			o.Covered = batch.Covered
		}
	}
	return o
}

func (o outcome) ids() []string {
	var ids []string
	for _, record := range o.Records {
		ids = append(ids, record.ID)
	}
	slices.Sort(ids)
	return ids
}

// wantRecords checks that a read went well and gave that many records.
func (o outcome) wantRecords(t *testing.T, n int) {
	t.Helper()
	if o.err != nil || len(o.Problems) > 0 || o.Covered.IsZero() || o.Done != o.Total {
		t.Fatalf("error %v, problems %v, covered %v, progress %d of %d", o.err, o.Problems, o.Covered, o.Done, o.Total)
	}
	if distinct := len(slices.Compact(o.ids())); len(o.Records) != n || distinct != n {
		t.Fatalf("got %d records with %d ids, want %d", len(o.Records), distinct, n)
	}
}

// wantFailure checks that a read failed, said why, and moved no cursor.
func (o outcome) wantFailure(t *testing.T, cause string) {
	t.Helper()
	if o.err == nil || !strings.Contains(o.err.Error(), cause) || !o.Covered.IsZero() {
		t.Fatalf("got error %v and covered %v, want a failure with %q", o.err, o.Covered, cause)
	}
}

func cves(n int, modified time.Time) []feedtest.CVE {
	list := make([]feedtest.CVE, n)
	for i := range list {
		list[i] = feedtest.CVE{ID: fmt.Sprintf("CVE-2026-%d", 1000+i), Description: "A flaw.", Modified: modified}
	}
	return list
}
