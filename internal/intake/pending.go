package intake

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/textfile"
)

// maxRecord bounds one line of a pending.jsonl.
const maxRecord = 8 << 20

// A record is one line of a pending.jsonl.
type record struct {
	ID      string `json:"id"`
	Status  string `json:"status"`
	Queued  string `json:"queued_at"`
	Created string `json:"created_at"`
	Event   struct {
		Type     string `json:"type"`
		Repo     string `json:"repo"`
		Number   int    `json:"number"`
		ID       string `json:"id"`
		Title    string `json:"title"`
		Body     string `json:"body"`
		Author   string `json:"author"`
		URL      string `json:"url"`
		Created  string `json:"created_at"`
		Metadata struct {
			Labels      github.Labels      `json:"labels"`
			Association github.Association `json:"author_association"`
		} `json:"metadata"`
	} `json:"event"`
	Assessment answer `json:"assessment"`

	event Event
}

// ImportPending makes cases of a triage queue, a pending.jsonl. It names and
// skips bad records, leaves existing cases alone and approves nothing. The
// reading is nil if the file is something else.
func (in *Intake) ImportPending(ctx context.Context, path string, by cases.Actor) (*cases.Reading, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	defer file.Close()
	lines := bufio.NewReaderSize(textfile.NewReader(file), maxRecord)
	if head, _ := lines.Peek(1 << 20); !strings.EqualFold(filepath.Base(path), "pending.jsonl") && !looksPending(head) {
		return nil, nil
	}

	reading := &cases.Reading{Source: path}
	records := readRecords(lines, reading)
	made := 0
	err = in.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		for _, r := range records {
			c, err := tx.Named(ctx, r.event.Kind, r.event.Ref())
			if err == nil && c == nil {
				made++
				err = in.importRecord(ctx, tx, r, by)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	reading.Account = fmt.Sprintf("%d new, %d already here, %d bad records skipped", made, len(records)-made, len(reading.Problems))
	return reading, err
}

func looksPending(head []byte) bool {
	for line := range bytes.Lines(head) {
		var keys struct {
			Event      jsontext.Value `json:"event"`
			Assessment jsontext.Value `json:"assessment"`
		}
		if decodeObject(string(line), &keys) == nil && keys.Event != nil && keys.Assessment != nil {
			return true
		}
	}
	return false
}

// readRecords returns the last record of each issue and pull request.
func readRecords(lines *bufio.Reader, reading *cases.Reading) []*record {
	var records []*record
	places := map[string]int{}
	for number := 1; ; number++ {
		line, readErr := lines.ReadSlice('\n')
		r, err := parseRecord(line)
		for errors.Is(readErr, bufio.ErrBufferFull) {
			r, err = nil, fmt.Errorf("it is over %d MiB", maxRecord>>20)
			_, readErr = lines.ReadSlice('\n')
		}
		if err != nil {
			reading.Problems = append(reading.Problems, fmt.Sprintf("%s:%d: skipped: %s", reading.Source, number, clean(err.Error(), 200)))
		} else if r != nil {
			ref := strings.ToLower(r.event.Ref())
			if _, seen := places[ref]; !seen {
				places[ref], records = len(records), append(records, nil)
			}
			records[places[ref]] = r
		}
		if readErr != nil {
			if !errors.Is(readErr, io.EOF) {
				reading.Error = readErr.Error()
			}
			return records
		}
	}
}

// parseRecord returns nil for an empty line.
func parseRecord(line []byte) (*record, error) {
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return nil, nil
	}
	var r record
	if err := decodeObject(string(line), &r); err != nil {
		return nil, err
	}
	source := r.Event
	repo, repoErr := github.ParseRepo(source.Repo)
	_, number, _ := github.ParseRef(source.ID)
	number = cmp.Or(source.Number, number)
	kind := cases.Kind(textfile.Keyword(cmp.Or(source.Type, "issue")))
	r.Status = textfile.Keyword(cmp.Or(r.Status, "pending"))
	switch {
	case r.ID == "" || r.Queued+r.Created == "":
		return nil, errors.New("it lacks id or queued_at")
	case repoErr != nil:
		return nil, errors.New("event.repo is not owner/name")
	case number < 1 || (kind != cases.KindIssue && kind != cases.KindPR):
		return nil, errors.New("its event is not a numbered issue or pull request")
	case !slices.Contains([]string{"pending", "approved", "rejected", "overridden", "superseded"}, r.Status):
		return nil, fmt.Errorf("unknown status %.40q", r.Status)
	}
	opened, _ := cases.ParseTime(source.Created) // it is only shown
	r.event = eventOf(repo, &github.Issue{
		Number: number, URL: source.URL, Title: source.Title, Body: source.Body, Author: github.User{Login: source.Author},
		Association: source.Metadata.Association, Labels: source.Metadata.Labels, Created: opened,
	}, delivered)
	r.event.Kind = kind
	return &r, r.Assessment.validate()
}

func (in *Intake) importRecord(ctx context.Context, tx *ledger.Tx, r *record, by cases.Actor) error {
	c := &cases.Case{Kind: r.event.Kind, Ref: r.event.Ref(), State: cases.Open, Issue: &cases.Issue{}}
	adopt(c, &r.event)
	log := []cases.Event{{Actor: by, Type: cases.EventCreated, Text: "imported from a queue, where it was " + r.Status}}
	log = append(log, flagVulnerability(c)...)
	a := in.check(r.Assessment, c).Assessment
	a.Model, a.At, a.Basis, c.Issue.Assessment = clean(r.Assessment.Model, 100), tx.Now(), c.Basis(), &a
	setReason(c, assessmentReason(&a))

	switch r.Status {
	case "pending":
		c.Suggestion = suggestion(&a, "it was imported")
	case "approved":
		log = append(log, conclude(c, &a, by, tx.Now())...)
	}
	if err := tx.Save(ctx, c, log...); err != nil || c.Suggestion == nil {
		return err
	}
	actions, err := in.actions(c, &a)
	for _, action := range actions {
		err = errors.Join(err, propose(ctx, tx, c, action, ""))
	}
	return err
}
