package api

import (
	"cmp"
	"mime"
	"net/http"

	"docket/internal/desk"
	"docket/internal/export"
	"docket/internal/web/auth"
)

// Export returns the handler that streams an export, which the pages offer too.
func Export(d *desk.Desk) auth.Handler {
	return func(w http.ResponseWriter, r *http.Request, who desk.Person) error {
		request, err := exportRequest(r)
		if err != nil {
			return err
		}
		file := &download{response: w, format: request.Format}
		_, err = d.Export(r.Context(), who, file, request)
		switch {
		case err != nil && file.begun:
			panic(http.ErrAbortHandler) // so that half an export does not pass for a whole one
		case err == nil:
			file.begin()
		}
		return err
	}
}

func exportRequest(r *http.Request) (request desk.ExportRequest, err error) {
	p, err := paramsOf(r, "format", "q", "state", "kind", "confidential", "product", "author")
	if err != nil {
		return request, err
	}
	request.Product, request.Author = p.Get("product"), p.Get("author")
	if request.Format, err = export.ParseFormat(cmp.Or(p.Get("format"), export.Formats()[0].Name)); err != nil {
		return request, err
	}
	if request.Confidential, err = p.flag("confidential"); err != nil {
		return request, err
	}
	request.Query, err = p.query("all")
	return request, err
}

// A download sets its headers with its first byte, so that a refusal has none of them.
type download struct {
	response http.ResponseWriter
	format   export.Format
	begun    bool
}

func (d *download) begin() {
	if d.begun {
		return
	}
	d.begun = true
	d.response.Header().Set("Content-Type", d.format.MediaType)
	d.response.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": "cases." + d.format.Extension}))
}

func (d *download) Write(p []byte) (int, error) {
	d.begin()
	return d.response.Write(p)
}
