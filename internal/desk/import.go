package desk

import (
	"context"
	"os"

	"docket/internal/cases"
)

// Import makes cases of files and folders, each by the first importer that
// recognises its content. One that fails is named in its reading, and the
// others are still imported.
func (d *Desk) Import(ctx context.Context, who Person, paths []string) ([]cases.Reading, error) {
	if err := who.Require(cases.Triager); err != nil {
		return nil, err
	}
	if err := CheckImports(paths); err != nil {
		return nil, err
	}
	readings := make([]cases.Reading, len(paths))
	for i, path := range paths {
		readings[i] = cases.Reading{Source: path, Account: "reading nothing", Error: "it is in no format that docket imports"}
		for _, importer := range d.importers(paths) {
			reading, err := importer(ctx, who, path)
			if err != nil {
				return nil, err
			}
			if reading != nil {
				readings[i] = *reading
				break
			}
		}
	}
	return readings, nil
}

// CheckImports refuses paths of which one does not exist.
func CheckImports(paths []string) error {
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return &cases.RefusedError{Err: err}
		}
	}
	return nil
}
