package history

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/history/inputs"
)

// A Folder is what can be collected of a plain folder, which has no history.
type Folder struct {
	Provenance Provenance
	Triggers   Triggers

	tree *filetree.Tree
	opts Options
}

// SurveyFolder looks for the signs of a parent and of earlier reports in a plain
// folder. What lies beside the run directory is its own output, and does not count.
func SurveyFolder(tree *filetree.Tree, opts Options) (*Folder, error) {
	if err := opts.check(); err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	own, _ := filepath.Rel(tree.Dir, filepath.Dir(opts.path(opts.Out))) // "" if it lies on another volume
	own = filepath.ToSlash(own)
	p := Provenance{AuditReports: inputs.AuditReports(tree.Dir), Incidents: inputs.IncidentFiles(tree.Dir)}
	for _, file := range tree.Files() {
		lower := strings.ToLower(file.Path)
		if strings.HasPrefix(file.Path, own+"/") {
			continue
		}
		if isReport(lower) {
			p.Reports = append(p.Reports, ReportFile{Path: file.Path})
		}
		if isProse(lower) || path.Ext(lower) == ".rs" {
			content, _ := tree.ReadText(file.Path) // a file that cannot be read shows no sign
			p.search(file.Path, content)
		}
	}
	slices.Reverse(p.Reports)
	return &Folder{Provenance: p, Triggers: p.triggers(own), tree: tree, opts: opts}, nil
}

// Inputs reads the named inputs, and the reports and incident records in the folder.
func (f *Folder) Inputs(ctx context.Context) []inputs.Input {
	files := make([]inputs.TreeFile, len(f.Provenance.Reports))
	for i, report := range f.Provenance.Reports {
		files[i] = inputs.TreeFile{Path: report.Path, Read: func() ([]byte, error) { return f.tree.ReadFile(report.Path) }}
	}
	reader := inputs.Reader{Dir: f.opts.Dir, Target: f.tree.Dir, Offline: f.opts.Offline, HTTP: f.opts.HTTP, Path: f.opts.getenv("PATH")}
	return reader.Read(ctx, f.opts.Vulns, files)
}
