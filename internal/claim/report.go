package claim

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"path/filepath"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"docket/internal/cases"
	"docket/internal/escape"
)

const (
	// MaxFileSize is the size of the largest report file, attachments included.
	MaxFileSize = 32 << 20
	// MaxTextSize is how much of a report's text is searched for claims.
	MaxTextSize = 256 << 10

	maxTitle = 200
)

// A Report is a text about a vulnerability, as it was received.
type Report struct {
	Title, Body string
	// Sender, Date and MessageID are known for mail only.
	Sender    string
	Date      time.Time
	MessageID string
	// Attachments names the attached files. The text ones are also in Body.
	Attachments []string
}

// Read reads a report: mail if name ends in .eml, and else Markdown or text.
// Input that is no report gives a [cases.RefusedError].
func Read(name string, r io.Reader) (Report, error) {
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(r, unicode.BOMOverride(transform.Nop)), MaxFileSize+1))
	switch {
	case err != nil:
		return Report{}, cases.Refuse("read %s: %w", name, err)
	case len(data) > MaxFileSize:
		return Report{}, cases.Refuse("%s is larger than %d MiB: save the report without its attachments", name, MaxFileSize>>20)
	}
	report, err := parseReport(name, data)
	if err != nil {
		return Report{}, cases.Refuse("read %s: %w", name, err)
	}
	report.Body = strings.Trim(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(strings.ToValidUTF8(report.Body, "\uFFFD")), "\n")
	report.Title = escape.Truncate(strings.ToValidUTF8(cmp.Or(strings.TrimSpace(report.Title), firstLine(report.Body)), "\uFFFD"), maxTitle)
	if report.Title == "" {
		return Report{}, cases.Refuse("%s has no text", name)
	}
	return report, nil
}

func parseReport(name string, data []byte) (Report, error) {
	if strings.EqualFold(filepath.Ext(name), ".eml") {
		return parseMail(data)
	}
	if bytes.IndexByte(data, 0) >= 0 {
		return Report{}, errors.New("it is not text: save it as .eml, Markdown or UTF-8 text")
	}
	return Report{Body: string(data)}, nil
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
