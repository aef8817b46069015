package online

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/feed"
	"docket/internal/textfile"
	"docket/internal/vuln"
)

// maxList bounds the KEV catalog and the EPSS scores, packed or not.
const maxList = 128 << 20

var errEmpty = errors.New("the answer is empty")

// KEV returns CISA's catalog of known exploited vulnerabilities. It is read
// whole whatever since is, because a CVE of any age can enter it.
func KEV(o Options) *Source {
	catalog := service{origin: "https://www.cisa.gov", path: "/sites/default/files/feeds/known_exploited_vulnerabilities.json"}
	return wholeList("the KEV catalog", o, catalog, checkCatalog)
}

// EPSS returns the current EPSS scores. They are read whole whatever since is,
// because all of them change daily.
func EPSS(o Options) *Source {
	scores := service{origin: "https://epss.empiricalsecurity.com", path: "/epss_scores-current.csv.gz"}
	return wholeList("the EPSS scores", o, scores, checkScores)
}

// wholeList returns a source that yields all of a list, as one batch, or
// nothing. check refuses an answer that is not whole.
func wholeList(name string, o Options, s service, check func(body []byte) error) *Source {
	return &Source{name: name, read: func(ctx context.Context, _ time.Time, emit emitter) error {
		c, err := newClient(o, s)
		if err != nil {
			return err
		}
		var list vuln.Batch
		now := o.now()
		err = c.getBytes(ctx, c.root, maxList, func(body []byte) error {
			err := check(body)
			if err != nil {
				return err
			}
			if list, err = decodeAll(ctx, c.root, body); err != nil {
				return err
			}
			return checkFilled(list)
		})
		if err != nil {
			return err
		}
		list.Total = int64(len(list.Exploited) + len(list.Forecasts))
		list.Done, list.Covered = list.Total, now
		return emit(list)
	}}
}

func checkFilled(list vuln.Batch) error {
	switch {
	case len(list.Exploited)+len(list.Forecasts) > 0:
		return nil
	case len(list.Problems) > 0:
		return fmt.Errorf("no entry can be read: %s", list.Problems[0].Cause)
	}
	return errEmpty
}

// An unread value is passed over, and takes no memory in a list.
type unread struct{}

func (*unread) UnmarshalJSONFrom(dec *jsontext.Decoder) error { return dec.SkipValue() }

func checkCatalog(body []byte) error {
	if len(body) == 0 {
		return errEmpty
	}
	var catalog struct {
		Count   int      `json:"count"`
		Entries []unread `json:"vulnerabilities"`
	}
	if err := json.Unmarshal(textfile.Decode(body), &catalog, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return fmt.Errorf("the answer is not the catalog: %w", err)
	}
	if len(catalog.Entries) < catalog.Count {
		return fmt.Errorf("the catalog has %d of its %d entries", len(catalog.Entries), catalog.Count)
	}
	return nil
}

func checkScores(body []byte) error {
	if bytes.HasPrefix(body, []byte("#")) && bytes.HasSuffix(body, []byte("\n")) {
		// Sent with a Content-Encoding, it was unpacked and checked on the way.
		return nil
	}
	return gunzip(io.Discard, bytes.NewReader(body), maxList)
}

// decodeAll decodes a small feed into one batch.
func decodeAll(ctx context.Context, name string, text []byte) (vuln.Batch, error) {
	var all vuln.Batch
	for batch, err := range feed.Read(ctx, name, bytes.NewReader(text)) {
		if err != nil {
			return vuln.Batch{}, err
		}
		join(&all, batch)
	}
	return all, nil
}

func join(all *vuln.Batch, batch vuln.Batch) {
	all.Records = append(all.Records, batch.Records...)
	all.Exploited = append(all.Exploited, batch.Exploited...)
	all.Forecasts = append(all.Forecasts, batch.Forecasts...)
	all.Problems = append(all.Problems, batch.Problems...)
}
