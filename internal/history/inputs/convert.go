package inputs

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"os"
	"os/exec"
	"path"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/gitcmd"
	"docket/internal/textfile"
)

const conversionTimeout = time.Minute

func formatOf(name string) Format {
	switch strings.ToLower(path.Ext(name)) {
	case ".json":
		return JSON
	case ".csv":
		return CSV
	case ".md", ".markdown":
		return Markdown
	case ".txt", ".lst":
		return Text
	case ".html", ".htm":
		return HTML
	}
	return Unknown
}

// convert gives an input its format, status and content.
func (r Reader) convert(ctx context.Context, in *Input, doc *document) {
	if bytes.HasPrefix(doc.data, []byte("%PDF-")) {
		in.Format, in.Status = PDF, "converted (pdftotext -layout)"
		var err error
		if in.Content, err = r.pdfText(ctx, doc.data); err != nil {
			in.fail("not converted: %v", err)
		}
		return
	}
	in.Format = formatOf(doc.name)
	text := textfile.Decode(doc.data)
	switch {
	case len(text) > MaxBytes:
		in.fail("not copied: %v", &textfile.TooLargeError{Limit: MaxBytes})
	case in.Format == JSON || isIncidentRecord(text):
		in.convertJSON(text)
	case in.Format == Unknown:
		in.fail("unsupported format; give a PDF, or a .md, .txt, .csv, .json or .html file")
	case in.Format == CSV:
		in.Content, in.Status = text, "copied (list)"
	default:
		in.Content, in.Status = text, "copied"
	}
}

// Text returns the content as it is searched: with LF for line ends, plain spaces,
// and the entities of HTML resolved.
func (in *Input) Text() string {
	text := string(in.Content)
	if in.Format == HTML {
		text = html.UnescapeString(text)
	}
	return textfile.Canonical(textfile.WithLF(text))
}

// isIncidentRecord keeps a renamed record from being copied whole.
func isIncidentRecord(text []byte) bool {
	return bytes.HasPrefix(bytes.TrimSpace(text), []byte("{")) && bytes.Contains(text, []byte(incidentSchema))
}

// convertJSON copies a list. What may be an incident record is never copied,
// since its other fields can hold personal data.
func (in *Input) convertJSON(text []byte) {
	in.Format = JSON
	var head struct {
		Schema    jsontext.Value `json:"schema"`
		Incidents jsontext.Value `json:"incidents"`
	}
	var value jsontext.Value
	if err := json.Unmarshal(text, &value, jsontext.AllowInvalidUTF8(true)); err != nil {
		in.fail("not copied: not valid JSON: %s", syntaxFault(text, err))
		return
	}
	_ = json.Unmarshal(value, &head, jsontext.AllowInvalidUTF8(true)) // a list has no head
	switch {
	case stringOf(head.Schema) == incidentSchema:
		in.extractIncidents(head.Incidents)
	case head.Schema != nil:
		in.fail("skipped: the schema %q is not %s", stringOf(head.Schema), incidentSchema)
	case head.Incidents != nil || strings.Contains(strings.ToLower(lastParts(in.Source)), "incident"):
		in.fail("not copied: it looks like an incident record, but does not declare the schema %s", incidentSchema)
	default:
		in.Content, in.Status = text, "copied (list)"
	}
}

// syntaxFault leaves out the error's JSON pointer, whose names are content.
func syntaxFault(text []byte, err error) string {
	fault, ok := errors.AsType[*jsontext.SyntacticError](err)
	if !ok {
		return err.Error()
	}
	return fmt.Sprintf("line %d: %v", 1+bytes.Count(text[:min(int(fault.ByteOffset), len(text))], []byte("\n")), fault.Err)
}

// lastParts returns a file's name with that of its folder.
func lastParts(source string) string { return path.Base(path.Dir(source)) + "/" + path.Base(source) }

func (r Reader) pdfText(ctx context.Context, pdf []byte) ([]byte, error) {
	program, ok := gitcmd.FindProgram("pdftotext", r.Path, r.Target)
	if !ok {
		return nil, errors.New("pdftotext is not installed: install poppler-utils, or give a Markdown export")
	}
	ctx, cancel := context.WithTimeout(ctx, conversionTimeout)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "-layout", "-enc", "UTF-8", "-", "-")
	cmd.Dir, cmd.Env, cmd.Stdin, cmd.WaitDelay = os.TempDir(), []string{"LC_ALL=C"}, bytes.NewReader(pdf), time.Second
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, fmt.Errorf("start pdftotext: %w", err)
	}
	text, err := textfile.ReadAll(stdout, MaxBytes)
	if err != nil {
		cancel()
	}
	switch exit := cmd.Wait(); {
	case err != nil:
		return nil, fmt.Errorf("its text is %w", err)
	case exit != nil:
		return nil, fmt.Errorf("pdftotext failed: %w", exit)
	case len(bytes.TrimSpace(text)) == 0:
		return nil, errors.New("it holds no text: if it is a scan, give a transcript")
	}
	return text, nil
}
