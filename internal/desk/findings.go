package desk

import (
	"context"

	"docket/internal/cases"
)

func (d *Desk) readFindings(context.Context, *pass) error { return nil }

func (d *Desk) importFindings(context.Context, Person, string) (*cases.Reading, error) {
	return nil, nil
}
