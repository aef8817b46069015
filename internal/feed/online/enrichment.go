package online

import (
	"bytes"
	"context"
	"errors"
	"fmt"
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
	return wholeList("the EPSS scores", o, scores, unpackScores)
}

// wholeList returns a source that yields all of a list, as one batch, or
// nothing. open checks that an answer is whole, and returns its text.
func wholeList(name string, o Options, s service, open func(body []byte) ([]byte, error)) *Source {
	return &Source{name: name, read: func(ctx context.Context, _ time.Time, emit emitter) error {
		c, err := newClient(o, s)
		if err != nil {
			return err
		}
		var list vuln.Batch
		now := o.now()
		err = c.getBytes(ctx, c.root, maxList, func(body []byte) error {
			text, err := open(body)
			if err != nil {
				return err
			}
			if list, err = decodeAll(ctx, c.root, text); err != nil {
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

func checkCatalog(body []byte) ([]byte, error) {
	if len(body) == 0 {
		return nil, errEmpty
	}
	var catalog struct {
		Count   int              `json:"count"`
		Entries []jsontext.Value `json:"vulnerabilities"`
	}
	text := textfile.Decode(body)
	if err := json.Unmarshal(text, &catalog, jsontext.AllowInvalidUTF8(true), jsontext.AllowDuplicateNames(true)); err != nil {
		return nil, fmt.Errorf("the answer is not the catalog: %w", err)
	}
	if len(catalog.Entries) < catalog.Count {
		return nil, fmt.Errorf("the catalog has %d of its %d entries", len(catalog.Entries), catalog.Count)
	}
	return text, nil
}

func unpackScores(body []byte) ([]byte, error) {
	if bytes.HasPrefix(body, []byte("#")) && bytes.HasSuffix(body, []byte("\n")) {
		// Sent with a Content-Encoding, it was unpacked and checked on the way.
		return body, nil
	}
	var text bytes.Buffer
	err := gunzip(&text, bytes.NewReader(body), maxList)
	return text.Bytes(), err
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
