package ledger

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"docket/internal/cases"
)

// OpenPostgres opens the ledger in the database that url names, creating its
// tables if need be.
func OpenPostgres(ctx context.Context, url string, now Clock) (*Ledger, error) {
	config, err := pgx.ParseConfig(url)
	if err != nil {
		// The parser's message can quote a password.
		return nil, cases.Refuse("cannot read the database URL: write it as postgres://USER:PASSWORD@HOST/DATABASE")
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = 10 * time.Second
	}
	// A common word and a rare one need different plans, so readers keep none.
	planAnew := *config
	planAnew.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	readers, writer := stdlib.OpenDB(planAnew), stdlib.OpenDB(*config)
	readers.SetMaxOpenConns(8)
	readers.SetMaxIdleConns(4)
	writer.SetMaxOpenConns(1)
	if err := readers.PingContext(ctx); err != nil {
		return nil, errors.Join(fmt.Errorf("ledger: %w", err), readers.Close(), writer.Close())
	}
	return open(ctx, postgres{config}, readers, writer, now)
}

type postgres struct{ config *pgx.ConnConfig }

// lockKey derives an advisory lock's key from its name $1. Ledgers in other
// schemas of the same database get other keys.
const lockKey = `hashtextextended('docket/' || current_schema() || '/' || $1::text, 0)`

func (postgres) name() (string, goose.Dialect) { return "postgres", goose.DialectPostgres }

func (postgres) prepare(context.Context, *sql.DB) error { return nil }

func (postgres) takeTurn(ctx context.Context, tx *sql.Tx) error {
	_, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(`+lockKey+`)`, "write")
	return err
}

// lock holds the lock on a connection of its own, which no pool can hand to
// someone else while it is held.
func (p postgres) lock(ctx context.Context, name string, lost func()) (func(), error) {
	conn, err := pgx.ConnectConfig(ctx, p.config)
	if err != nil {
		return nil, err
	}
	if _, err := conn.Exec(ctx, `SELECT pg_advisory_lock(`+lockKey+`)`, name); err != nil {
		_ = conn.Close(context.WithoutCancel(ctx))
		return nil, err
	}
	watching, stop := context.WithCancel(context.WithoutCancel(ctx))
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		// Nothing is listened for, so this returns when the connection ends.
		_, _ = conn.WaitForNotification(watching)
		lost()
		_ = conn.Close(context.WithoutCancel(ctx))
	}()
	return func() { stop(); <-closed }, nil
}

// executor needs no help: pgx keeps its statements for as long as the connection.
func (postgres) executor(tx *sql.Tx) executor { return tx }

func (postgres) rowsPerStatement() int { return 100 }

func (postgres) clone(context.Context, string) error { return errors.ErrUnsupported }

// indexing casts the words, since PostgreSQL's own parser would split them again.
func (postgres) indexing() insertion {
	return insertion{table: "case_search", columns: "(rowid, words, text)", values: `$1, $2::text::tsvector, ' ' || $2::text || ' '`}
}

func (postgres) match(terms, excluded []cases.Term, bind func(any) string) string {
	conditions := []string{hasTerms(bind, terms...)}
	for _, term := range excluded {
		conditions = append(conditions, "NOT ("+hasTerms(bind, term)+")")
	}
	return strings.Join(conditions, " AND ")
}

func hasTerms(bind func(any) string, terms ...cases.Term) string {
	var words, phrases []string
	for _, term := range terms {
		// Words hold only letters and digits, so they need no escaping.
		all, phrase := strings.Join(term.Words, " & "), " "+strings.Join(term.Words, " ")
		if term.Prefix {
			all += ":*"
		} else {
			phrase += " "
		}
		words = append(words, all)
		if len(term.Words) > 1 {
			phrases = append(phrases, " AND text LIKE "+bind("%"+phrase+"%"))
		}
	}
	return "words @@ " + bind(strings.Join(words, " & ")) + "::tsquery" + strings.Join(phrases, "")
}

func (postgres) unowned(column string) string {
	return "NOT EXISTS (SELECT 1 FROM cases AS owned WHERE owned.place = " + column + " AND owned.owner IS NOT NULL)"
}

// lacks avoids NOT IN, which takes quadratic time once its list outgrows memory.
func (postgres) lacks(column, match string) string {
	return "NOT EXISTS (SELECT 1 FROM case_search AS unwanted WHERE unwanted.rowid = " + column + " AND " + match + ")"
}
