// Package render writes a packet in each of its formats, and saves it under its
// names. Outside text is escaped here, and nowhere before.
package render

import (
	"bufio"
	"io"
	"strings"

	"docket/internal/cases"
	"docket/internal/packet"
)

// A Format is one way to write a packet.
type Format struct {
	Name, Extension, MediaType string

	// write may leave errors in writing to the flush that follows it.
	write func(*bufio.Writer, *packet.Packet) error
}

const patchFormat = "patch"

// Formats lists them, the default first.
func Formats() []Format {
	return []Format{
		{"markdown", "md", "text/markdown; charset=utf-8", writeMarkdown},
		{"html", "html", "text/html; charset=utf-8", writeHTML},
		{"sarif", "sarif", "application/sarif+json", writeSARIF},
		{"csv", "csv", "text/csv; charset=utf-8", writeCSV},
		{"json", "json", "application/json", writeJSON},
		{patchFormat, "patch", "text/x-diff; charset=utf-8", writePatches},
	}
}

// ParseFormat returns the format with a name or an extension.
func ParseFormat(word string) (Format, error) {
	var names []string
	for _, f := range Formats() {
		if strings.EqualFold(word, f.Name) || strings.EqualFold(word, f.Extension) || strings.EqualFold(word, f.Name+"es") {
			return f, nil
		}
		names = append(names, f.Name)
	}
	return Format{}, cases.Refuse("unknown format %q: use %s", word, strings.Join(names, ", "))
}

// Write writes a packet. The same packet gives the same bytes.
func (f Format) Write(w io.Writer, p *packet.Packet) error {
	buffered := bufio.NewWriterSize(w, 256<<10)
	if err := f.write(buffered, p); err != nil {
		return err
	}
	return buffered.Flush()
}

// put writes text to a buffer, which keeps any error until it is flushed.
func put(w *bufio.Writer, texts ...string) {
	for _, text := range texts {
		_, _ = w.WriteString(text)
	}
}
