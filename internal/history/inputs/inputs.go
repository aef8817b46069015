// Package inputs reads the accounts of earlier vulnerabilities that go with a
// history: lists and reports that the user names, incident records beside the
// target, and reports in its tree.
//
// Every source yields an [Input], whether it could be read or not.
package inputs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"net/http"
	"path"
	"runtime"
	"strings"

	"golang.org/x/sync/errgroup"

	"docket/internal/history/shown"
)

// Limits on what is read.
const (
	MaxBytes       = 50 << 20 // of one input, and of a PDF's text
	MaxTreeReports = 20
	maxNameLength  = 100
)

// A Format says how an input was understood.
type Format string

// The formats. An input that was not opened has none.
const (
	PDF       Format = "pdf"
	Incidents Format = "incidents"
	JSON      Format = "json"
	CSV       Format = "csv"
	Markdown  Format = "markdown"
	Text      Format = "text"
	HTML      Format = "html"
	URL       Format = "url" // a URL that was not read
	Unknown   Format = "unknown"
)

// An Origin says how an input was come by.
type Origin string

// The origins.
const (
	Named  Origin = "vulns"    // the user named it
	Beside Origin = "incident" // an incident record in the target's top folder
	InTree Origin = "tree"     // a report in the pinned tree
)

// An Input is one source, and what became of it.
type Input struct {
	Source   string `json:"source"` // a URL is masked
	Origin   Origin `json:"origin"`
	Format   Format `json:"format,omitempty"`
	SHA256   string `json:"sha256,omitempty"`    // of the source, not of Content
	StoredAs string `json:"stored_as,omitempty"` // in the run directory; "" if nothing is kept
	Status   string `json:"status"`
	// Failed marks a source that was meant to be read and was not.
	Failed bool `json:"failed,omitzero"`
	// Contacted lists the masked URLs that were requested, redirects included.
	Contacted []string `json:"contacted,omitempty"`
	// Incidents holds the allowed fields of an incident record.
	Incidents []Incident `json:"incidents,omitempty"`
	// Content is the text to store.
	Content []byte `json:"-"`
}

// A TreeFile is a file of the pinned tree.
type TreeFile struct {
	Path string
	Link bool
	Read func() ([]byte, error)
}

// A Reader reads the inputs of one target.
type Reader struct {
	Dir     string // what relative paths start from
	Target  string // the target's top folder: absolute, with links resolved
	Offline bool
	HTTP    *http.Client // may be nil
	Path    string       // the PATH on which pdftotext is looked for
}

// A document is a source's bytes, under a name whose extension tells their format.
type document struct {
	name string
	data []byte
}

// A source is an input that has yet to be opened. Its function open may
// complete the input, and returns nil when there is nothing to store.
type source struct {
	input  Input
	prefix string
	open   func(*Input) *document
}

// Read returns an input for each named file or https URL, for each incident
// record beside the target, and for the first [MaxTreeReports] reports.
func (r Reader) Read(ctx context.Context, named []string, reports []TreeFile) []Input {
	var sources []source
	add := func(input Input, prefix string, i int, open func(*Input) *document) {
		sources = append(sources, source{input, fmt.Sprintf("%s%d-", prefix, i+1), open})
	}
	for i, name := range named {
		add(Input{Source: shown.URL(name), Origin: Named}, "v", i, func(in *Input) *document {
			if IsHTTPS(name) {
				return r.download(ctx, in, name)
			}
			return r.openFile(in, name)
		})
	}
	for i, file := range IncidentFiles(r.Target) {
		add(Input{Source: file.Path, Origin: Beside}, "incident", i, func(in *Input) *document { return r.openIncident(ctx, in, file) })
	}
	for i, file := range reports[:min(len(reports), MaxTreeReports)] {
		add(Input{Source: "pinned tree: " + file.Path, Origin: InTree}, "tree", i, file.open)
	}

	read := make([]Input, len(sources))
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i, s := range sources {
		group.Go(func() error {
			read[i] = r.read(ctx, s)
			return nil
		})
	}
	_ = group.Wait() // a failure is in its input
	return read
}

func (r Reader) read(ctx context.Context, s source) Input {
	in := s.input
	doc := s.open(&in)
	if doc == nil {
		return in
	}
	sum := sha256.Sum256(doc.data)
	in.SHA256 = hex.EncodeToString(sum[:])
	r.convert(ctx, &in, doc)
	if !in.Failed {
		in.StoredAs = "inputs/" + s.prefix + storedName(doc.name, in.Format)
	}
	return in
}

func (f TreeFile) open(in *Input) *document {
	if f.Link {
		return in.fail("skipped: symbolic link, not followed")
	}
	data, err := f.Read()
	if err != nil {
		return in.fail("missing or unreadable: %v", err)
	}
	return &document{path.Base(f.Path), data}
}

// fail records why an input is not stored, and returns no document.
func (in *Input) fail(format string, args ...any) *document {
	in.Status, in.Failed = shown.URLs(fmt.Sprintf(format, args...)), true
	return nil
}

func storedName(name string, format Format) string {
	name = strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, name)
	name = name[max(0, len(name)-maxNameLength):]
	if format == PDF || format == HTML {
		name += ".txt"
	}
	return name
}
