package history

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/escape"
	"docket/internal/history/rundir"
	"docket/internal/history/shown"
)

// The files of a run directory, beside those in inputs/ and diffs/.
const (
	MarkdownFile = "history.md"
	JSONFile     = "history.json"
	inputsFile   = "inputs.tsv"
	memoryFile   = "audit-mem-warm.json"
)

// Save replaces the content of a run directory by the report's files and any others.
func (r *Report) Save(ctx context.Context, dir *rundir.Dir, others ...rundir.File) error {
	files, err := r.Files()
	if err != nil {
		return err
	}
	return dir.Replace(ctx, []string{"inputs", "diffs"}, append(files, others...))
}

// Files renders the report. Equal repositories, inputs and options give equal bytes.
func (r *Report) Files() ([]rundir.File, error) {
	var files []rundir.File
	add := func(name string, content []byte) { files = append(files, rundir.File{Name: name, Content: content}) }
	for _, in := range r.Inputs {
		if in.StoredAs != "" {
			add(in.StoredAs, in.Content)
		}
	}
	for _, diff := range r.Diffs {
		add(diff.Name, []byte(diff.Content))
	}
	if r.Memory.Warm != nil {
		warm, err := json.Marshal(r.Memory.Warm, jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
		if err != nil {
			return nil, fmt.Errorf("encode %s: %w", memoryFile, err)
		}
		add(memoryFile, append(warm, '\n'))
	}
	whole, err := json.Marshal(r, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, fmt.Errorf("encode %s: %w", JSONFile, err)
	}
	add(inputsFile, r.inputsTable())
	add(JSONFile, append(whole, '\n'))
	add(MarkdownFile, []byte(r.Markdown()))
	return files, nil
}

func (r *Report) inputsTable() []byte {
	table := []byte("n\tsource\tformat\tsha256\tstored_as\tstatus\n")
	for i, in := range r.Inputs {
		cells := []string{in.Source, string(in.Format), in.SHA256, in.StoredAs, in.Status}
		for j, cell := range cells {
			cells[j] = cmp.Or(escape.Cell(shown.Text(cell)), "-")
		}
		table = fmt.Appendf(table, "%d\t%s\n", i+1, strings.Join(cells, "\t"))
	}
	return table
}
