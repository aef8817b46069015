package ledger

import (
	"context"
	"embed"
	"fmt"
	"io/fs"
	"path"
	"slices"

	"github.com/pressly/goose/v3"

	"docket/internal/cases"
)

//go:embed migrations
var migrationFiles embed.FS

const versionTable = "docket_migrations"

// migrate brings the database to this program's format, and refuses one in a
// later format without touching it.
func (l *Ledger) migrate(ctx context.Context) error {
	folder, gooseDialect := l.dialect.name()
	files := migrationSet{path.Join("migrations", "common"), path.Join("migrations", folder)}
	entries, err := files.ReadDir(".")
	if err != nil {
		return err
	}
	// Migrations are numbered from 1 without gaps. A database that has no
	// version yet fails this query, and any real fault shows again below.
	var version int
	err = l.readers.QueryRowContext(ctx, `SELECT MAX(version_id) FROM `+versionTable).Scan(&version)
	switch {
	case err == nil && version == len(entries):
		return nil
	case err == nil && version > len(entries):
		return cases.Refuse("the ledger has format %d, but this docket knows only up to %d: upgrade docket", version, len(entries))
	}

	unlock, err := l.Lock(ctx, "migrate")
	if err != nil {
		return err
	}
	defer unlock()
	if err := l.dialect.prepare(ctx, l.writer); err != nil {
		return fmt.Errorf("ledger: open: %w", err)
	}
	provider, err := goose.NewProvider(gooseDialect, l.writer, files,
		goose.WithTableName(versionTable), goose.WithDisableGlobalRegistry(true))
	if err != nil {
		return fmt.Errorf("ledger: load migrations: %w", err)
	}
	if _, err := provider.Up(ctx); err != nil {
		return fmt.Errorf("ledger: migrate: %w", err)
	}
	return nil
}

// A migrationSet presents several embedded folders as the one that goose reads.
type migrationSet []string

func (m migrationSet) Open(name string) (file fs.File, err error) {
	for _, folder := range m {
		if file, err = migrationFiles.Open(path.Join(folder, name)); err == nil {
			break
		}
	}
	return file, err
}

func (m migrationSet) ReadDir(name string) ([]fs.DirEntry, error) {
	var all []fs.DirEntry
	for _, folder := range m {
		entries, err := migrationFiles.ReadDir(path.Join(folder, name))
		if err != nil {
			return nil, err
		}
		all = slices.Concat(all, entries)
	}
	return all, nil
}
