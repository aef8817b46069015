package desk

import (
	"cmp"
	"context"
	"io"

	"docket/internal/cases"
	"docket/internal/export"
)

// An ExportRequest chooses what is exported, and how.
type ExportRequest struct {
	Format export.Format
	Query  cases.Query
	// Confidential asks for the confidential cases too.
	Confidential bool
	// Product and Author replace what the project's settings give a VEX document.
	Product, Author string
}

// Export streams the cases that match, most urgent first. If it refuses, it has
// written nothing.
func (d *Desk) Export(ctx context.Context, who Person, w io.Writer, request ExportRequest) (export.Account, error) {
	if request.Confidential {
		if err := who.RequireConfidential(); err != nil {
			return export.Account{}, err
		}
	}
	if _, err := d.wake(ctx); err != nil {
		return export.Account{}, err
	}
	project := d.workspace.Project
	request.Query.PublicOnly = !request.Confidential
	return request.Format.Write(w, d.ledger.EachJSON(ctx, request.Query), export.Subject{
		Product: cmp.Or(request.Product, export.ProductOf(project.Repo, project.Name)),
		Author:  cmp.Or(request.Author, project.Name, project.Repo, string(who.Name)),
		Issued:  d.now(),
	})
}
