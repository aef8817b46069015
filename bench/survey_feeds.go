package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"iter"
	"net/url"
	"os"
	"path/filepath"

	"github.com/go-json-experiment/json"

	"docket/internal/feed"
	"docket/internal/vuln"
)

// commonKeywords are in many records of any feed.
const commonKeywords = "[apache, kernel, php]"

// timeFeeds times the classifying of whole feed files, and a watch with keywords.
func (v *visit) timeFeeds(ctx context.Context) {
	files, records, err := filesHolding(ctx, v.feeds, v.records)
	v.step(func() error { return err })
	v.note("records in the files", noDoor, fmt.Sprint(records))
	v.command(ctx, "classify the files", append([]string{"scope", "--json"}, files...)...)

	v.writeFeed(ctx, v.records)
	v.configure("watch: {feeds: [feed.jsonl], keywords: " + commonKeywords + "}")
	v.once(ctx, "first `run`, with keywords", "run")
	v.command(ctx, "`run` with nothing new", "run")

	const description = "SQL injection in the search form"
	v.serve(ctx, func(s *server) {
		s.get(ctx, "classify a text", apiRoot+"scope?description="+url.QueryEscape(description))
	})
	v.connect(ctx, func(a agent) {
		a.call(ctx, "classify a text", "scope", arguments{"description": description})
		a.call(ctx, "classify a file of plain records", "scope", arguments{"file": "feed.jsonl"})
	})
}

// cycle yields each record of some feeds with its file's number in the round,
// over and over.
func cycle(ctx context.Context, feeds []string, failed *error) iter.Seq2[int, vuln.Record] {
	return func(yield func(int, vuln.Record) bool) {
		for n, empty := 0, true; ; n++ {
			if n == len(feeds) && empty {
				*failed = errors.New("the feeds hold no record")
				return
			}
			for batch, err := range feed.ReadFile(ctx, feeds[n%len(feeds)], feed.TextOnly()) {
				if *failed = err; err != nil {
					return
				}
				for _, record := range batch.Records {
					if empty = false; !yield(n, record) {
						return
					}
				}
			}
		}
	}
}

// filesHolding repeats the feeds until they hold at least so many records.
func filesHolding(ctx context.Context, feeds []string, least int) (files []string, records int, err error) {
	for n := range cycle(ctx, feeds, &err) {
		if n >= len(files) {
			if records >= least {
				break
			}
			files = append(files, feeds[n%len(feeds)])
		}
		records++
	}
	return files, records, err
}

// texts yields so many records, numbered, which repeat the feeds' texts under new ids.
func (v *visit) texts(ctx context.Context, count int) iter.Seq2[int, vuln.Record] {
	return func(yield func(int, vuln.Record) bool) {
		v.step(func() (err error) {
			n := 0
			for _, record := range cycle(ctx, v.feeds, &err) {
				if record.Rejected {
					continue
				}
				record.ID = fmt.Sprintf("CVE-2099-%04d", n+1)
				if n == count || !yield(n, record) {
					break
				}
				n++
			}
			return err
		})
	}
}

// writeFeed writes so many [visit.texts] to feed.jsonl.
func (v *visit) writeFeed(ctx context.Context, size int) {
	v.step(func() error {
		file, err := os.Create(filepath.Join(v.dir, "feed.jsonl"))
		if err != nil {
			return err
		}
		w := bufio.NewWriter(file)
		for _, record := range v.texts(ctx, size) {
			// Flush returns any error of these.
			_ = json.MarshalWrite(w, struct {
				ID          string     `json:"id"`
				Description string     `json:"description"`
				CWEs        []vuln.CWE `json:"cwes"`
			}{record.ID, record.Description, record.CWEs})
			_ = w.WriteByte('\n')
		}
		return errors.Join(w.Flush(), file.Close())
	})
}
