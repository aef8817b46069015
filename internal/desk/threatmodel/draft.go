// Package threatmodel drafts, refreshes and checks the file threat-model.md.
//
// It joins two jobs: package history collects what went wrong before, and package
// threat words the model. It needs no ledger, and so no open desk.
package threatmodel

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/filetree"
	"docket/internal/gitstore"
	"docket/internal/guard"
	"docket/internal/history"
	"docket/internal/history/inputs"
	"docket/internal/history/rundir"
	"docket/internal/threat"
	"docket/internal/threat/document"
	"docket/internal/threat/surface"
)

// A Request says what to model. Each field that a flag sets is named after it.
type Request struct {
	// Options go to the collector. Their Out is the folder that receives
	// threat-model.md, and the working material below it.
	history.Options
	Bootstrap bool // trigger T1, which the inputs set too
	Prior     bool // trigger T2: there was an audit or an incident
	// Team says that a member of the team answers questions.
	Team       bool
	Seed       string
	DesignDocs []string
}

// A Result says what drafting a threat model did.
type Result struct {
	Path     string      `json:"path"`
	Mode     threat.Mode `json:"mode"`
	Triggers []string    `json:"triggers"`
	// HasHistory is false for a plain folder.
	HasHistory  bool `json:"has_history"`
	Entries     int  `json:"entry_points"`
	Goals       int  `json:"goals"`
	Evidenced   int  `json:"goals_with_evidence"`
	Unvalidated int  `json:"unvalidated"`
	Questions   int  `json:"questions"`
	// Changes is nil unless there was a seed, or a model to refresh.
	Changes *document.Changes `json:"changes,omitzero"`
	// Problems says, a line each, where the draft is less than was asked for.
	Problems []string `json:"-"`
	// Failed is set if an input that was named could not be read.
	Failed bool `json:"failed"`
}

// A run is one drafting of a threat model.
type run struct {
	Request
	tree     *filetree.Tree
	guards   *guard.Set
	material threat.Material
	result   Result
	// files are the working material.
	files []rundir.File
	// existing is the model in the folder, and seed what is merged into. Both may be nil.
	existing []byte
	seed     *document.Document
	seedSum  string
}

// Draft writes threat-model.md, and runs for it the collector, the
// ranking and the fork check that its triggers call for. It needs no ledger. A
// model that is already there is refreshed, and keeps what a person wrote.
//
// It fails with a [cases.RefusedError] or a [history.RepositoryError].
func Draft(ctx context.Context, opts Request) (*Result, error) {
	r := &run{Request: opts}
	var err error
	if r.tree, err = openTarget(ctx, opts.abs(opts.Repo), opts.Pin); err != nil {
		return nil, err
	}
	defer r.tree.Close()
	work, err := opts.openFolder(ctx, r.tree)
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	r.result.Path, r.Out = filepath.Join(filepath.Dir(work.Path()), threat.File), work.Path()
	for _, step := range []func(context.Context) error{r.readSeed, r.readCode, r.readDesigns, r.readEvidence} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	model := r.draft(ctx)
	if err := r.save(ctx, work, model); err != nil {
		return nil, err
	}
	r.count(model)
	return &r.result, nil
}

func (o *Request) abs(name string) string {
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(o.Dir, name)
}

// ModelPath returns where the options put the threat model.
func (o *Request) ModelPath() string { return filepath.Join(o.abs(o.Out), threat.File) }

func openTarget(ctx context.Context, dir, pin string) (*filetree.Tree, error) {
	tree, err := filetree.Open(ctx, dir, pin)
	if _, refused := errors.AsType[*cases.RefusedError](err); err != nil && !refused {
		return nil, &history.RepositoryError{Err: err}
	}
	return tree, err
}

// readSeed reads the model that is there, and the one that was named.
func (r *run) readSeed(ctx context.Context) (err error) {
	if r.existing, err = readDocument(r.result.Path); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	name, data := r.result.Path, r.existing
	if r.Seed != "" && r.abs(r.Seed) != name {
		name = r.abs(r.Seed)
		if data, err = readDocument(name); err != nil {
			return err
		}
		r.seedSum = fmt.Sprintf("%x", sha256.Sum256(data))
	} else if len(data) == 0 {
		if r.Seed != "" {
			return cases.Refuse("--seed: %s is empty, or is not there", name)
		}
		return nil
	}
	if r.seed, err = document.Parse(data); err == nil {
		err = r.seed.CanSeed()
	}
	if err != nil {
		return cases.Refuse("%s cannot be brought up to date: %w; it is left as it is", name, err)
	}
	if r.Seed == "" && r.seedIsOfOtherCode(ctx) {
		return cases.Refuse("%s models %s, at a commit that this repository lacks: choose another --out, or name it with --seed if it is the same code",
			name, document.Plain(r.seed.Field("Source")))
	}
	return r.requireSameInputs(name)
}

// seedIsOfOtherCode reports whether a refresh would merge two projects' models. A
// folder can be renamed and a commit rewritten, so it takes both to say so.
func (r *run) seedIsOfOtherCode(ctx context.Context) bool {
	repo, commit := r.tree.Repo, r.seed.Commit()
	return repo != nil && !repo.Shallow() && commit != "" &&
		document.Plain(r.seed.Field("Source")) != filepath.Base(r.abs(r.Repo)) && treeAt(ctx, repo, commit) == nil
}

// requireSameInputs refuses a refresh that would drop evidence because a flag was left out.
func (r *run) requireSameInputs(seed string) error {
	const viaColumn = 3
	given := map[string]bool{viaParent: r.Parent != "", viaVulns: len(r.Vulns) > 0, viaDesign: len(r.DesignDocs) > 0, viaPaths: len(r.Paths) > 0}
	for _, row := range r.seed.Items(document.Inputs, document.Row) {
		if again, named := given[row.Cell(viaColumn)]; named && !again {
			return cases.Refuse("%s was drafted with %s: give that again, or delete its row from section 6 to go on without", seed, document.Plain(row.Cell(viaColumn)))
		}
	}
	return nil
}

// How an input came to be read, where a flag named it.
const (
	viaParent = "`--parent`"
	viaVulns  = "`--vulns`"
	viaDesign = "`--design-doc`"
	viaPaths  = "`--paths`"
)

func (r *run) readCode(ctx context.Context) (err error) {
	if r.guards, err = guard.Load(r.Packs...); err != nil {
		return &cases.RefusedError{Err: err}
	}
	var scope gitstore.Filter
	code := threat.Input{Name: "Source code", Kind: "code", Reference: "all but tests, examples, vendored and generated files", Via: "tokens"}
	if len(r.Paths) > 0 {
		if scope, err = gitstore.ParsePathspec(r.Paths...); err != nil {
			return cases.Refuse("--paths: %w", err)
		}
		code.Reference, code.Via = strings.Join(r.Paths, " "), viaPaths
	}
	found, err := surface.Find(ctx, r.tree, scope, r.guards)
	if err != nil {
		return err
	}
	if found.Files == 0 && scope != nil {
		return cases.Refuse("no source file is in the paths %s", code.Reference)
	}
	code.SHA256, code.Status = found.Digest, fmt.Sprintf("files read: %d; not read: %d", found.Files, len(found.Unread))
	folder := filepath.Base(r.abs(r.Repo))
	r.material = threat.Material{
		Name: strings.TrimSuffix(folder, ".git"), Source: folder, Surface: found, Cap: r.Cap, Inputs: []threat.Input{code},
		Audit: "1",
	}
	if number, ok := strings.CutPrefix(filepath.Base(filepath.Dir(r.Out)), "audit_"); ok && number != "" {
		r.material.Audit = number
	}
	if r.tree.Commit != nil {
		r.material.Commit, r.result.HasHistory = r.tree.Commit.ID.String(), true
	}
	return r.addJSON("surface.json", found)
}

func (r *run) addJSON(name string, value any) error {
	content, err := json.Marshal(value, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return fmt.Errorf("encode %s: %w", name, err)
	}
	r.files = append(r.files, rundir.File{Name: name, Content: append(content, '\n')})
	return nil
}

func (r *run) readDesigns(context.Context) error {
	for _, name := range r.DesignDocs {
		if inputs.ThroughLink(r.abs(name), r.tree.Dir) {
			return cases.Refuse("--design-doc: %s is reached through a symbolic link; name the file itself", name)
		}
		data, err := readDocument(r.abs(name))
		if err != nil {
			return err
		}
		text, err := document.Text(data)
		if err != nil {
			return cases.Refuse("--design-doc takes Markdown or plain text: %s: %w", name, err)
		}
		r.material.Designs = append(r.material.Designs, threat.Design{Name: filepath.Base(name), Text: text})
		r.material.Inputs = append(r.material.Inputs, threat.Input{Name: filepath.Base(name), Kind: "design-doc", Reference: name,
			SHA256: fmt.Sprintf("%x", sha256.Sum256(data)), Via: viaDesign, Status: "its rules are in section 5, as owner-stated"})
	}
	return nil
}

// draft returns the new model, merged into the seed if there is one.
func (r *run) draft(ctx context.Context) *document.Document {
	r.material.Mode = threat.ModeOf(len(r.material.Triggers) > 0, r.Team || r.seed != nil && threat.Interviewed(r.seed))
	model := threat.Draft(r.material, r.seed)
	if r.seed == nil {
		return model
	}
	earlier := r.tree
	if r.seed.Field("Commit") != model.Field("Commit") {
		earlier = treeAt(ctx, r.tree.Repo, r.seed.Commit())
	}
	model, changes := document.Merge(r.seed, model, document.Trees{Earlier: earlier, Current: r.tree})
	r.result.Changes = &changes
	if r.seedSum != "" {
		name := "Seed " + r.seedSum[:8]
		model.Append(document.Inputs, threat.Input{Kind: "seed", Reference: r.Seed, SHA256: r.seedSum, Via: "`--seed`", Status: "merged, with its ids"}.Cells(name)...)
	}
	return model
}

// treeAt returns the tree of a commit, or nil if the repository, which may be nil, lacks it.
func treeAt(ctx context.Context, repo *gitstore.Repo, commit string) *filetree.Tree {
	id, err := gitstore.ParseID(commit)
	if err != nil || repo == nil {
		return nil
	}
	tree, _ := filetree.At(ctx, repo, id) // nil with an error
	return tree
}

func (r *run) save(ctx context.Context, work *rundir.Dir, model *document.Document) error {
	content := model.Bytes()
	if r.seedSum != "" && len(r.existing) > 0 && !bytes.Equal(r.existing, content) {
		return cases.Refuse("%s is already there, and may hold edits: leave out --seed to refresh it, or choose another --out", r.result.Path)
	}
	if err := work.Replace(ctx, []string{"inputs", "diffs"}, r.files); err != nil {
		return &cases.RefusedError{Err: err}
	}
	return replaceModel(r.result.Path, r.existing, content)
}

func (r *run) count(model *document.Document) {
	goals := model.Items(document.Goals, document.Row)
	r.result.Mode, r.result.Triggers, r.result.Entries = r.material.Mode, r.material.Triggers, len(r.material.Surface.Entries)
	r.result.Goals, r.result.Questions = len(goals), len(threat.Questions(model))
	r.result.Evidenced = len(slices.DeleteFunc(goals, func(b *document.Block) bool { return len(document.Evidence(b.Cell(document.EvidenceColumn))) == 0 }))
	for _, crossing := range model.Items(document.Boundaries, document.Row) {
		r.result.Unvalidated += min(strings.Count(crossing.Cell(document.ValidatedColumn), document.Unvalidated), 1)
	}
}

// DefaultFolder returns the folder of a workspace's threat model.
func DefaultFolder(root string) string {
	return filepath.Join(root, filepath.Dir(history.DefaultOut))
}
