package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"fmt"
	"iter"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// A Digest fingerprints the whole content of a feed record.
type Digest int64

// DigestOf returns the digest under which a record would be stored.
func DigestOf(record *vuln.Record) Digest {
	doc, _ := encodeDoc(record) // PutRecord reports a record that cannot be encoded
	return digest(doc)
}

func digest(doc string) Digest {
	sum := sha256.Sum256([]byte(doc))
	return Digest(binary.BigEndian.Uint64(sum[:]))
}

// Digests yields the digest of every stored record, by which a pass tells
// without a query that a record holds nothing new.
func (r Reader) Digests(ctx context.Context) iter.Seq2[Digest, error] {
	return stream(ctx, r.db, scanValue[Digest], `SELECT digest FROM records`)
}

// Records returns the feed records behind a case, in a fixed order.
func (r Reader) Records(ctx context.Context, id cases.ID) ([]*vuln.Record, error) {
	records, err := all(ctx, r.about(id), scanDoc[vuln.Record],
		`SELECT doc FROM records WHERE case_id = $1 ORDER BY format, name`, id)
	if err != nil {
		return nil, fmt.Errorf("ledger: read the records of %s: %w", id, err)
	}
	return records, nil
}

// PutRecord stores a record behind a case, in place of the one with the same
// format and id.
func (tx *Tx) PutRecord(ctx context.Context, id cases.ID, record *vuln.Record) (Digest, error) {
	doc, err := encodeDoc(record)
	sum := digest(doc)
	if err == nil {
		tx.writing.cases[id] = true
		err = tx.put(ctx, insertion{
			table: "records", columns: "(case_id, format, name, digest, doc)", keyWidth: 3,
			onConflict: "ON CONFLICT (case_id, format, name) DO UPDATE SET digest = excluded.digest, doc = excluded.doc",
		}, id, record.Format, folded(record.ID), sum, doc)
	}
	if err != nil {
		return 0, fmt.Errorf("ledger: store record %s: %w", record.ID, err)
	}
	return sum, nil
}
