package ledger

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"strconv"
	"strings"
)

// maxBacklog bounds the bytes that a transaction holds back.
const maxBacklog = 4 << 20

// An insertion is the statement that stores one sort of row.
type insertion struct {
	table string
	// columns may be left out if a row has them all, in the table's order.
	columns string
	// values is the SQL for one row, in $1 to $9, if it is more than its values in order.
	values string
	// onConflict says how a row replaces the one with its key, which is its first
	// keyWidth values. Without it, a conflict is an error.
	onConflict string
	keyWidth   int
}

func (in insertion) sql(rows, width int) string {
	template := in.values
	if template == "" {
		template = placeholders(width)
	}
	tuples := make([]string, rows)
	for row := range tuples {
		tuples[row] = "(" + os.Expand(template, func(digit string) string {
			return "$" + strconv.Itoa(row*width+int(digit[0]-'0'))
		}) + ")"
	}
	return "INSERT INTO " + in.table + " " + in.columns + " VALUES " + strings.Join(tuples, ", ") + " " + in.onConflict
}

// A backlog holds a transaction's rows back until something reads their table,
// and then writes many with each statement. A round trip for each row would
// cost PostgreSQL several times more than storing it.
type backlog struct {
	// direct runs statements that see none of the rows held.
	direct executor
	// perStatement is how many rows one statement writes.
	perStatement int
	rows         map[insertion]*heldRows
	bytes        int
}

type heldRows struct {
	values [][]any
	// byKey leads to the index of a row that a later one must replace:
	// PostgreSQL lets no statement change a row twice.
	byKey map[[3]any]int
}

// put stores a row, by the end of the transaction. A row that the database
// refuses fails a later call.
func (b *backlog) put(ctx context.Context, in insertion, values ...any) error {
	held := b.rows[in]
	if held == nil {
		held = &heldRows{byKey: map[[3]any]int{}}
		b.rows[in] = held
	}
	var key [3]any
	copy(key[:], values[:in.keyWidth])
	if i, repeated := held.byKey[key]; repeated && in.keyWidth > 0 {
		held.values[i] = values
	} else {
		held.byKey[key], held.values = len(held.values), append(held.values, values)
	}
	for _, value := range values {
		text, _ := value.(string)
		b.bytes += 16 + len(text)
	}
	if b.bytes > maxBacklog {
		return b.flush(ctx)
	}
	return nil
}

// flushFor writes all rows if a query may read any of them.
func (b *backlog) flushFor(ctx context.Context, query string) error {
	for in := range b.rows {
		if strings.Contains(query, in.table) {
			return b.flush(ctx)
		}
	}
	return nil
}

// flush writes all rows, each table after those that it refers to.
func (b *backlog) flush(ctx context.Context) error {
	order := tables()
	for _, in := range slices.SortedFunc(maps.Keys(b.rows), func(a, b insertion) int {
		return slices.Index(order, a.table) - slices.Index(order, b.table)
	}) {
		if err := b.write(ctx, in, b.rows[in].values); err != nil {
			return err
		}
		delete(b.rows, in)
	}
	b.bytes = 0
	return nil
}

// write stores rows at once, whatever is held back.
func (b *backlog) write(ctx context.Context, in insertion, all [][]any) error {
	var query string
	for rows := range slices.Chunk(all, b.perStatement) {
		if query == "" || len(rows) < b.perStatement {
			query = in.sql(len(rows), len(rows[0]))
		}
		if _, err := b.direct.ExecContext(ctx, query, slices.Concat(rows...)...); err != nil {
			return fmt.Errorf("write to %s: %w", in.table, err)
		}
	}
	return nil
}
