// Package auditmem reads what earlier audits ruled about a program from an
// audit-mem store, which is a SQLite file. It never writes to the store.
package auditmem

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"net/url"
	"os"
	"strings"
	"time"

	_ "modernc.org/sqlite" // registers the driver
)

const readTimeout = 10 * time.Second

// Warm is what a new audit of a program starts from. It holds no findings.
type Warm struct {
	Profile    *Profile    `json:"profile"`
	Invariants []Invariant `json:"invariants"`      // oldest first
	Rulings    []Ruling    `json:"open_fp_rulings"` // newest first
}

// A Profile describes a protocol.
type Profile struct {
	ProgramID        string `json:"program_id"`
	ProtocolClass    string `json:"protocol_class"`
	TrustAssumptions string `json:"trust_assumptions_json"`
	OracleSet        string `json:"oracle_set"`
	AdminSet         string `json:"admin_set"`
	Notes            string `json:"notes"`
}

// An Invariant is a property that an audit recorded.
type Invariant struct {
	ID            int64  `json:"inv_id"`
	ProgramID     string `json:"program_id"`
	ProtocolClass string `json:"protocol_class"`
	Statement     string `json:"statement"`
	Function      string `json:"source_fn"`
	CitedLine     string `json:"cited_line"`
	Status        string `json:"status"`
}

// A Ruling calls a finding a false positive or an accepted risk.
type Ruling struct {
	ID            int64  `json:"ruling_id"`
	ProgramID     string `json:"program_id"`
	CodeSignature string `json:"code_signature"`
	Ruling        string `json:"ruling"`
	Rationale     string `json:"rationale"`
	RuledBy       string `json:"ruled_by"`
	RuledAt       string `json:"ruled_at"` // Unix seconds
	Scope         string `json:"scope"`
}

// Read returns what the store at an absolute path holds for a program.
func Read(ctx context.Context, path, programID string) (*Warm, error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, errors.New("no database at that path")
	}
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	address := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_pragma=query_only(1)&_pragma=trusted_schema(0)&_pragma=busy_timeout(2000)"}
	if _, err := os.Lstat(path + "-wal"); err != nil {
		address.RawQuery += "&immutable=1" // or SQLite would make a log beside a store in WAL mode
	}
	db, err := sql.Open("sqlite", address.String())
	if err != nil {
		return nil, fmt.Errorf("open the store: %w", err)
	}
	defer db.Close()
	warm, err := read(ctx, db, programID)
	if err != nil {
		return nil, fmt.Errorf("read the store: %w", err)
	}
	return warm, nil
}

func read(ctx context.Context, db *sql.DB, programID string) (*Warm, error) {
	// A view or a virtual table under one of these names would be a query of the store's choosing.
	var tables int
	err := db.QueryRowContext(ctx, `SELECT count(*) FROM sqlite_schema WHERE type = 'table' AND rootpage > 0
		AND name IN ('protocol_profile', 'invariants', 'fp_rulings')`).Scan(&tables)
	if err != nil {
		return nil, err
	}
	if tables != 3 {
		return nil, errors.New("it lacks the tables of an audit-mem store")
	}
	profiles, profileErr := query(ctx, db, programID,
		`SELECT `+orEmpty("program_id protocol_class trust_assumptions_json oracle_set admin_set notes")+`
		FROM protocol_profile WHERE program_id = ?`,
		func(rows *sql.Rows, p *Profile) error {
			return rows.Scan(&p.ProgramID, &p.ProtocolClass, &p.TrustAssumptions, &p.OracleSet, &p.AdminSet, &p.Notes)
		})
	invariants, invariantErr := query(ctx, db, programID,
		`SELECT inv_id, `+orEmpty("program_id protocol_class statement source_fn cited_line status")+`
		FROM invariants WHERE program_id = ? ORDER BY inv_id`,
		func(rows *sql.Rows, i *Invariant) error {
			return rows.Scan(&i.ID, &i.ProgramID, &i.ProtocolClass, &i.Statement, &i.Function, &i.CitedLine, &i.Status)
		})
	rulings, rulingErr := query(ctx, db, programID,
		`SELECT ruling_id, `+orEmpty("program_id code_signature ruling rationale ruled_by ruled_at")+`, coalesce(scope, 'program')
		FROM fp_rulings WHERE program_id = ? AND ruling IN ('FALSE_POSITIVE', 'ACCEPTED_RISK') ORDER BY ruling_id DESC`,
		func(rows *sql.Rows, r *Ruling) error {
			return rows.Scan(&r.ID, &r.ProgramID, &r.CodeSignature, &r.Ruling, &r.Rationale, &r.RuledBy, &r.RuledAt, &r.Scope)
		})
	warm := &Warm{Invariants: invariants, Rulings: rulings}
	if len(profiles) > 0 {
		warm.Profile = &profiles[0]
	}
	return warm, errors.Join(profileErr, invariantErr, rulingErr)
}

// orEmpty selects columns, with NULL read as "".
func orEmpty(columns string) string {
	return "coalesce(" + strings.ReplaceAll(columns, " ", ", ''), coalesce(") + ", '')"
}

func query[T any](ctx context.Context, db *sql.DB, programID, statement string, scan func(*sql.Rows, *T) error) ([]T, error) {
	rows, err := db.QueryContext(ctx, statement, programID)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var values []T
	for rows.Next() {
		var value T
		if err := scan(rows, &value); err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, rows.Err()
}
