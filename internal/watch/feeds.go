package watch

import (
	"context"
	"iter"
	"net/http"
	"time"

	"docket/internal/config"
	"docket/internal/feed"
	"docket/internal/feed/online"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/vuln"
)

// Sources are the means by which configured feeds are read.
type Sources struct {
	Endpoints config.Endpoints
	NVDKey    config.Secret
	GitHub    *github.Client
	HTTP      *http.Client
	Now       ledger.Clock
}

// Feeds returns the feeds that a configuration names.
func (s Sources) Feeds(named []config.Feed) []Feed {
	feeds := make([]Feed, len(named))
	for i, f := range named {
		feeds[i] = s.feed(f)
		feeds[i].Name = f.Name
	}
	return feeds
}

func (s Sources) feed(f config.Feed) Feed {
	at := func(baseURL string) online.Options {
		return online.Options{BaseURL: baseURL, HTTP: s.HTTP, Now: s.Now}
	}
	switch f.Kind {
	case config.FeedNVD:
		opts := at(s.Endpoints.NVD)
		opts.APIKey = s.NVDKey.Reveal()
		return Feed{Read: online.NVD(opts).Read}
	case config.FeedNVDBulk:
		return Feed{Read: online.NVDBulk(at(s.Endpoints.NVDBulk), f.Arg).Read, Rolling: f.Arg == "recent" || f.Arg == "modified"}
	case config.FeedOSV:
		return Feed{Read: online.OSV(at(s.Endpoints.OSV), f.Arg).Read}
	case config.FeedKEV:
		return Feed{Read: online.KEV(at(s.Endpoints.KEV)).Read}
	case config.FeedEPSS:
		return Feed{Read: online.EPSS(at(s.Endpoints.EPSS)).Read}
	case config.FeedGHSA:
		return Feed{Read: s.GitHub.Advisories().Read}
	default:
		return Feed{
			Local:  true,
			Read:   func(ctx context.Context, _ time.Time) iter.Seq2[vuln.Batch, error] { return feed.ReadFile(ctx, f.Path) },
			Digest: func(ctx context.Context) (string, error) { return feed.Digest(ctx, f.Path) },
		}
	}
}

// rollingSpan is how far back a rolling feed reaches.
const rollingSpan = 8 * 24 * time.Hour

// lastRolled holds when each rolling feed was last read to its end, under its name.
const lastRolled ledger.Topic[time.Time] = "watch-rolling"

// noteGap says so if a rolling feed, just read, had dropped records since the read
// before. Attempts that failed in between have closed no gap.
func (w *Watch) noteGap(ctx context.Context, account *Account) error {
	return w.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		last, err := lastRolled.Get(ctx, tx.Reader, account.Feed)
		if err != nil {
			return err
		}
		if day := last.Format(time.DateOnly); !last.IsZero() && tx.Now().Sub(last) > rollingSpan {
			cause := "it holds only 8 days, and was last read on " + day + ": add the feed nvd, and run with --since " + day
			account.Problems = append(account.Problems, vuln.Problem{Where: account.Feed, Cause: cause})
		}
		return lastRolled.Put(ctx, tx, account.Feed, tx.Now())
	})
}
