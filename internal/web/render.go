package web

import (
	"cmp"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"path/filepath"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
)

// A view names a page, and its place in the navigation.
type view struct {
	template       string
	Title, Section string
	status         int // 0 for OK
}

// A frame is what every page has around its own content.
type frame struct {
	view
	Project string
	Who     desk.Person
	Tally   cases.Tally
	Now     time.Time
	// Here is the page's own address, for its forms to come back to.
	Here    string
	Version string
	Flash   flash
	Refusal *refusal
}

// Triages reports whether the page should offer changes.
func (f *frame) Triages() bool { return f.Who.May(cases.Triager) }

// A page is what a template gets.
type page[T any] struct {
	*frame
	Data T
}

// Frame lets a template hand the frame alone to a part.
func (p page[T]) Frame() *frame { return p.frame }

// render writes a whole page, or nothing if it returns an error.
func render[T any](s *Server, w http.ResponseWriter, r *http.Request, who desk.Person, v view, data T) error {
	tally, err := s.desk.Tally(r.Context(), who)
	if err != nil {
		return err
	}
	assets, workspace := s.assets(), s.desk.Workspace()
	f := &frame{
		view: v, Who: who, Tally: tally, Now: s.desk.Now(), Here: r.URL.RequestURI(), Version: assets.version,
		Project: cmp.Or(workspace.Project.Name, filepath.Base(workspace.Root)),
	}
	status := cmp.Or(v.status, http.StatusOK)
	if f.Refusal = refusalOf(r.Context()); f.Refusal != nil {
		status = f.Refusal.status
	} else if v.status == 0 {
		f.Flash = s.takeFlash(w, r)
	}
	return write(w, status, assets.pages[v.template], "layout", page[T]{f, data})
}

func write[T any](w http.ResponseWriter, status int, t *template.Template, name string, data T) error {
	var html strings.Builder
	html.Grow(32 << 10)
	if err := t.ExecuteTemplate(&html, name, data); err != nil {
		return fmt.Errorf("render a page: %w", err)
	}
	w.Header().Set("Content-Type", "text/html; charset=utf-8")
	w.WriteHeader(status)
	// The templates have none of the characters that hide or reorder text, so
	// spelling them out once, here, covers every piece of outside text.
	_, _ = io.WriteString(w, escape.Terminal(html.String()))
	return nil
}

// attachMarkdown sends a document as a download, named by its address.
func attachMarkdown(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/markdown; charset=utf-8")
	w.Header().Set("Content-Disposition", "attachment")
	_, _ = io.WriteString(w, text) // a client that has gone needs no answer
}
