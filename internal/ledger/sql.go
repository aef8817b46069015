package ledger

import (
	"context"
	"database/sql"
	"iter"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// A querier runs reads, on a pool or inside a transaction.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

// An executor runs a transaction's reads and writes.
type executor interface {
	querier
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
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

// collect calls take with each row of a query.
func collect(ctx context.Context, db querier, take func(*sql.Rows) error, query string, args ...any) error {
	_, err := all(ctx, db, func(rows *sql.Rows) (struct{}, error) { return struct{}{}, take(rows) }, query, args...)
	return err
}

// collectAmong is [collect] for a query that ends in IN, over some values.
func collectAmong[V any](ctx context.Context, db querier, take func(*sql.Rows) error, query string, values []V) error {
	for list, args := range lists(values) {
		if err := collect(ctx, db, take, query+" "+list, args...); err != nil {
			return err
		}
	}
	return nil
}

// lists yields values as lists of placeholders with their arguments, some at a time.
func lists[V any](values []V) iter.Seq2[string, []any] {
	const most = 50
	return func(yield func(string, []any) bool) {
		for chunk := range slices.Chunk(values, most) {
			args := make([]any, len(chunk))
			for i, value := range chunk {
				args[i] = value
			}
			if !yield("("+placeholders(len(args))+")", args) {
				return
			}
		}
	}
}

// placeholders returns "$1, $2" and so on, up to n.
func placeholders(n int) string {
	names := make([]string, n)
	for i := range names {
		names[i] = "$" + strconv.Itoa(i+1)
	}
	return strings.Join(names, ", ")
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
