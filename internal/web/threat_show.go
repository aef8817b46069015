package web

import (
	"net/http"

	"github.com/yuin/goldmark/util"

	"docket/internal/desk"
	"docket/internal/threat/document"
	"docket/internal/web/auth"
)

// A threatView is a threat model's tables and notes, as plain text.
type threatView struct {
	Fields []string
	Parts  []threatPart
}

type threatPart struct {
	Title   string
	Columns []string
	Rows    [][]string
	Bullets []string
}

// threatOf has neither a value nor an error if the workspace has no model.
func (s *Server) threatOf(who desk.Person) result[threatView] {
	model, err := s.desk.ThreatModel(who)
	var doc *document.Document
	if model != nil {
		doc, err = document.Parse([]byte(model.Markdown))
	}
	if err != nil {
		return result[threatView]{Error: err.Error()}
	}
	if doc == nil {
		return result[threatView]{}
	}
	var v threatView
	for _, row := range doc.Items(document.Header, document.Row) {
		v.Fields = append(v.Fields, plain(row.Cell(0))+": "+plain(row.Cell(1)))
	}
	for _, section := range []document.Section{document.Goals, document.Assets, document.Actors, document.Boundaries, document.Notes, document.Inputs} {
		v.Parts = append(v.Parts, threatPartOf(doc, section))
	}
	return result[threatView]{Value: &v}
}

func threatPartOf(doc *document.Document, section document.Section) threatPart {
	part := threatPart{Title: section.Title(), Columns: section.Columns()}
	for _, row := range doc.Items(section, document.Row) {
		cells := make([]string, len(row.Cells))
		for i, cell := range row.Cells {
			cells[i] = plain(cell)
		}
		part.Rows = append(part.Rows, cells)
	}
	for _, bullet := range doc.Items(section, document.Bullet) {
		part.Bullets = append(part.Bullets, plain(bullet.Cell(0)))
	}
	return part
}

func plain(markdown string) string {
	return string(util.UnescapePunctuations([]byte(document.Plain(markdown))))
}

func (s *Server) downloadThreatModel(w http.ResponseWriter, _ *http.Request, who desk.Person) error {
	if err := who.RequireConfidential(); err != nil {
		return err
	}
	model, err := s.desk.ThreatModel(who)
	if err != nil {
		return err
	}
	if model == nil {
		return auth.ErrNotFound
	}
	attachMarkdown(w, model.Markdown)
	return nil
}
