package online

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"docket/internal/feed"
	"docket/internal/vuln"
)

const (
	maxMeta       = 1 << 20
	maxBulkPacked = 512 << 20
	firstBulkYear = 2002
)

var errChecksum = errors.New("the file does not have the sha256 that its .meta gives")

// NVDBulk returns one of the NVD's bulk files: a year, "recent" or "modified".
// A file that changed after since is checked and then read whole, and any other
// is not fetched. Progress is counted in packed bytes.
func NVDBulk(o Options, which string) *Source {
	which = strings.ToLower(strings.TrimSpace(which))
	files := service{origin: "https://nvd.nist.gov", path: "/feeds/json/cve/2.0"}
	return &Source{name: "the NVD bulk file", read: func(ctx context.Context, since time.Time, emit emitter) error {
		if !isBulkName(which) {
			return fmt.Errorf("there is none called %q: use recent, modified or a year from %d on", which, firstBulkYear)
		}
		c, err := newClient(o, files)
		if err != nil {
			return err
		}
		stem := c.root + "/nvdcve-2.0-" + which
		err = readBulk(ctx, c, stem, since, emit)
		if errors.Is(err, errChecksum) {
			// The file may have been replaced between the two requests.
			err = readBulk(ctx, c, stem, since, emit)
		}
		return err
	}}
}

func isBulkName(which string) bool {
	year, err := strconv.ParseUint(which, 10, 16)
	return which == "recent" || which == "modified" || err == nil && year >= firstBulkYear
}

func readBulk(ctx context.Context, c *client, stem string, since time.Time, emit emitter) error {
	var meta bulkMeta
	if err := c.getBytes(ctx, stem+".meta", maxMeta, meta.parse); err != nil {
		return err
	}
	last := vuln.Batch{Covered: meta.modified}
	if !meta.modified.After(since) {
		return emit(last)
	}
	file, err := c.download(ctx, stem+".json.gz", maxBulkPacked, meta.check)
	if err != nil {
		return err
	}
	defer file.remove()
	err = file.read(ctx, func(batch vuln.Batch) error {
		last.Done, last.Total = batch.Total, batch.Total
		return emit(batch)
	})
	if err != nil {
		return err
	}
	return emit(last)
}

// bulkMeta is what the .meta beside a bulk file says of it.
type bulkMeta struct {
	modified time.Time
	// digest is the SHA-256 of the unpacked file.
	digest []byte
}

func (m *bulkMeta) parse(body []byte) error {
	fields := map[string]string{}
	for line := range strings.Lines(string(body)) {
		name, value, _ := strings.Cut(line, ":")
		fields[name] = strings.TrimSpace(value)
	}
	modified, err := time.Parse(time.RFC3339, fields["lastModifiedDate"])
	if err != nil {
		return errors.New("the answer has no valid lastModifiedDate")
	}
	digest, err := hex.DecodeString(fields["sha256"])
	if err != nil || len(digest) != sha256.Size {
		return errors.New("the answer has no valid sha256")
	}
	m.modified, m.digest = modified.UTC(), digest
	return nil
}

func (m *bulkMeta) check(packed *io.SectionReader) error {
	hash := sha256.New()
	if err := gunzip(hash, packed, feed.MaxUnpacked(packed.Size())); err != nil {
		return err
	}
	if !bytes.Equal(hash.Sum(nil), m.digest) {
		return finalError{errChecksum}
	}
	return nil
}
