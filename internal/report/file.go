package report

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/internal/cases"
	"docket/internal/feed"
	"docket/internal/ledger"
	"docket/internal/textfile"
	"docket/internal/vuln"
)

// A Letter is a report that came in a file.
type Letter struct {
	File, Title, Body string
	// Sender and Sent are known for mail only.
	Sender string
	Sent   time.Time
}

// Import makes a case of a letter, or returns the one with the same words. A new
// one belongs to the configured owner, or else to who imports it.
func (j *Reports) Import(ctx context.Context, l Letter, by cases.Actor) (c *cases.Case, isNew bool, err error) {
	title, body := clean(l.Title), clean(l.Body)
	// Neither the file's name nor a Message-ID, which a sender chooses, can hide a new text.
	ref := "report-" + cases.Fingerprint(strings.Fields(textfile.Canonical(title + " " + body))...)[:12]
	err = j.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		if c, err = tx.Named(ctx, cases.KindReport, ref); err != nil || c != nil {
			return err
		}
		received := l.Sent
		if received.IsZero() || received.After(tx.Now()) {
			received = tx.Now()
		}
		c, isNew = j.newCase(ref, received), true
		c.Title, c.Body, c.Owner, c.Report.Reporter = title, body, cmp.Or(c.Owner, string(by)), clean(l.Sender)
		readRating(c)
		return save(ctx, tx, c, []cases.Event{{Actor: by, Type: cases.EventCreated, Text: "imported from " + l.File}})
	})
	return c, isNew, err
}

type ratingPatterns struct{ vector, word, cwe *regexp.Regexp }

var ratings = sync.OnceValue(func() ratingPatterns {
	return ratingPatterns{
		vector: regexp.MustCompile(`CVSS:\d\.\d(?:/[A-Za-z]+:[A-Za-z]+)+`),
		word:   regexp.MustCompile(`(?im)^[\W_]*severity[\W_]+(critical|high|medium|moderate|low)\b`),
		cwe:    regexp.MustCompile(`(?i)\bCWE-\d+`),
	}
})

// readRating takes the severity and the weaknesses that a letter states.
func readRating(c *cases.Case) {
	patterns, text := ratings(), c.Title+"\n"+c.Body
	if cvss, ok := feed.ScoreVector(patterns.vector.FindString(text)); ok {
		c.Severity, c.Score = cvss.Severity(), cvss.Score
	} else if stated := patterns.word.FindStringSubmatch(text); stated != nil {
		c.Severity, _ = vuln.ParseSeverity(stated[1]) // the pattern has only its words
	}
	c.Report.CWEs = namedWeaknesses(text)
}

func namedWeaknesses(text string) (cwes []vuln.CWE) {
	const most = 8
	for _, id := range ratings().cwe.FindAllString(text, most) {
		if cwe, ok := vuln.ParseCWE(id); ok && !slices.Contains(cwes, cwe) {
			cwes = append(cwes, cwe)
		}
	}
	return cwes
}
