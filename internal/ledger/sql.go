package ledger

import (
	"context"
	"database/sql"
	"iter"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A querier runs reads, on a pool or inside a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// A Reader answers questions about the ledger. Inside a [Tx] it sees that
// transaction's changes, except in searches by word.
type Reader struct {
	db      querier
	dialect dialect
	// uncounted holds what a transaction has yet to add to the tallies.
	uncounted map[tallyKey]int
}

// stream yields each row of a query as scan reads it, and ends after an error.
func stream[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		var zero T
		rows, err := db.QueryContext(ctx, query, args...)
		if err != nil {
			yield(zero, err)
			return
		}
		defer rows.Close()
		for rows.Next() {
			value, err := scan(rows)
			if !yield(value, err) || err != nil {
				return
			}
		}
		if err := rows.Err(); err != nil {
			yield(zero, err)
		}
	}
}

// all returns every row of a query.
func all[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) ([]T, error) {
	var values []T
	for value, err := range stream(ctx, db, scan, query, args...) {
		if err != nil {
			return nil, err
		}
		values = append(values, value)
	}
	return values, nil
}

// first returns the first row of a query, or the zero value if it has none.
func first[T any](ctx context.Context, db querier, scan func(*sql.Rows) (T, error), query string, args ...any) (value T, err error) {
	for value, err = range stream(ctx, db, scan, query, args...) {
		break
	}
	return value, err
}

// scanValue reads a row of one plain column.
func scanValue[T any](rows *sql.Rows) (value T, err error) {
	err = rows.Scan(&value)
	return value, err
}

// scanDoc reads a row of one doc column.
func scanDoc[T any](rows *sql.Rows) (*T, error) {
	var doc sql.RawBytes
	if err := rows.Scan(&doc); err != nil {
		return nil, err
	}
	value := new(T)
	return value, json.Unmarshal(doc, value)
}

func encodeDoc[T any](value T) (string, error) {
	doc, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return string(doc), err
}

// storable makes outside text fit a TEXT column: PostgreSQL refuses NUL and
// invalid UTF-8.
func storable(text string) string {
	return strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
}

// folded is the form in which a name is stored and looked up.
func folded(name string) string { return storable(strings.ToLower(name)) }

// orNull stores a zero value as NULL.
func orNull[T comparable](value T) sql.Null[T] {
	var zero T
	return sql.Null[T]{V: value, Valid: value != zero}
}

func millisOrNull(t time.Time) sql.Null[int64] {
	return sql.Null[int64]{V: t.UnixMilli(), Valid: !t.IsZero()}
}
