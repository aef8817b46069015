package online

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"docket/internal/escape"
	"docket/internal/vuln"
)

const (
	maxChangeList = 1 << 30
	// maxBadRows is how many unreadable rows a change list may have.
	maxBadRows = 100
)

var errNotChangeList = errors.New("the answer is not a list of times and ids")

// A change is a row of modified_id.csv.
type change struct {
	modified time.Time
	id       string
	// path is the record's place relative to the list, without ".json".
	path string
}

// A changeList is the start of modified_id.csv, with each id once.
type changeList struct {
	changes  []change
	problems []vuln.Problem
	// newest is the latest time in the file, wanted or not.
	newest time.Time
}

// url returns the address of a file in the ecosystem's folder.
func (r *osvRead) url(name string) string {
	return r.root + (&url.URL{Path: path.Join("/", r.ecosystem, name)}).EscapedPath()
}

func (r *osvRead) changeList(ctx context.Context, from time.Time) (list changeList, err error) {
	fetch := func() error {
		target := r.url("modified_id.csv")
		return r.get(ctx, target, maxChangeList, func(resp *http.Response) (err error) {
			list, err = parseChanges(target, resp.Body, from)
			return err
		})
	}
	if err = fetch(); r.ecosystem != "" && hasStatus(err, http.StatusNotFound) {
		if r.ecosystem, err = r.spellEcosystem(ctx); err == nil {
			err = fetch()
		}
	}
	return list, err
}

// spellEcosystem returns the ecosystem as the bucket spells it.
func (r *osvRead) spellEcosystem(ctx context.Context) (string, error) {
	var known []string
	err := r.getBytes(ctx, r.root+"/ecosystems.txt", maxMeta, func(body []byte) error {
		known = strings.FieldsFunc(string(body), func(r rune) bool { return r == '\r' || r == '\n' })
		return nil
	})
	if err != nil {
		return "", fmt.Errorf("look up the ecosystem %q: %w", r.ecosystem, err)
	}
	if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, r.ecosystem) }); i >= 0 {
		return known[i], nil
	}
	const maxListed = 1000
	return "", fmt.Errorf("there is no ecosystem %q: use one of %s", r.ecosystem,
		escape.Line(escape.Truncate(strings.Join(known, ", "), maxListed)))
}

// parseChanges reads rows, which come newest first, until one is before from.
func parseChanges(name string, body io.Reader, from time.Time) (changeList, error) {
	var list changeList
	listed := map[string]bool{}
	rows := bufio.NewScanner(body)
	for line := 1; rows.Scan() && len(list.problems) <= maxBadRows; line++ {
		row := strings.TrimSpace(rows.Text())
		if row == "" {
			continue
		}
		c, ok := parseChange(row)
		if !ok {
			list.problems = append(list.problems, vuln.Problem{
				Where: fmt.Sprintf("%s:%d", name, line),
				Cause: fmt.Sprintf("%.80q is not a time and an id", row),
			})
			continue
		}
		if c.modified.After(list.newest) {
			list.newest = c.modified
		}
		if c.modified.Before(from) {
			return list, nil
		}
		if !listed[c.id] {
			listed[c.id], list.changes = true, append(list.changes, c)
		}
	}
	if rows.Err() == nil && (list.newest.IsZero() || len(list.problems) > maxBadRows) {
		return list, errNotChangeList
	}
	return list, rows.Err()
}

func parseChange(row string) (change, bool) {
	stamp, place, _ := strings.Cut(row, ",")
	modified, err := time.Parse(time.RFC3339, stamp)
	return change{modified: modified.UTC(), id: vuln.CanonicalID(path.Base(place)), path: place},
		err == nil && place != "." && fs.ValidPath(place)
}
