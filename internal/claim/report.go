package claim

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/textfile"
)

const (
	// MaxFileSize is the size of the largest report file, attachments included.
	MaxFileSize = 32 << 20

	maxTitle = 200
)

// A Report is a text about a vulnerability, as it was received.
type Report struct {
	Title, Body string
	// Sender and Date are known for mail only.
	Sender string
	Date   time.Time
	// Attachments names the attached files. Body names them too, and holds the text ones.
	Attachments []string
}

// Read reads a report: mail if name ends in .eml, an advisory if in .json, and
// else Markdown or text. Input that is no report gives a [cases.RefusedError].
func Read(name string, r io.Reader) (Report, error) {
	data, err := textfile.ReadAll(textfile.NewReader(r), MaxFileSize)
	if _, tooLarge := errors.AsType[*textfile.TooLargeError](err); tooLarge {
		return Report{}, cases.Refuse("%s is %w: save the report without its attachments", name, err)
	} else if err != nil {
		return Report{}, cases.Refuse("read %s: %w", name, err)
	}
	report, err := parseReport(name, data)
	if err != nil {
		return Report{}, cases.Refuse("read %s: %w", name, err)
	}
	report.Body = strings.Trim(textfile.WithLF(strings.ToValidUTF8(report.Body, "\uFFFD")), "\n")
	report.Title = escape.Truncate(strings.ToValidUTF8(cmp.Or(strings.TrimSpace(report.Title), firstLine(report.Body)), "\uFFFD"), maxTitle)
	if report.Title == "" {
		return Report{}, cases.Refuse("%s has no text", name)
	}
	return report, nil
}

func parseReport(name string, data []byte) (Report, error) {
	switch strings.ToLower(filepath.Ext(name)) {
	case ".eml":
		return parseMail(data)
	case ".json":
		return parseAdvisory(data)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return Report{}, errors.New("it is not text: save it as .eml, Markdown or UTF-8 text")
	}
	return Report{Body: string(data)}, nil
}

// parseAdvisory reads an advisory or an issue as GitHub's API gives it, or an
// OSV record.
func parseAdvisory(data []byte) (Report, error) {
	var doc struct{ Summary, Title, Description, Body, Details string }
	err := json.Unmarshal(data, &doc, json.MatchCaseInsensitiveNames(true), jsontext.AllowInvalidUTF8(true))
	if _, broken := errors.AsType[*jsontext.SyntacticError](err); broken {
		return Report{}, fmt.Errorf("it is not JSON (name it .txt if it is plain text): %w", err)
	}
	report := Report{Title: cmp.Or(doc.Summary, doc.Title), Body: cmp.Or(doc.Description, doc.Body, doc.Details)}
	if err != nil || report.Body == "" {
		return Report{}, errors.New(`it is not one object with text under "description", "body" or "details"`)
	}
	return report, nil
}

// firstLine returns the first line that says anything, without Markdown's marks.
func firstLine(text string) string {
	for line := range strings.Lines(text) {
		if line = strings.Trim(line, "#*=- \t\n"); line != "" {
			return line
		}
	}
	return ""
}

// text returns the title and the body, without saying the title twice.
func (r Report) text() string {
	if firstLine(r.Body) == r.Title {
		return r.Body
	}
	return r.Title + "\n\n" + r.Body
}
