package lead

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"math"
	"time"
	"unicode/utf8"

	"docket/internal/fork"
	"docket/internal/gitstore"
	"docket/internal/ledger"
	"docket/internal/lineage"
	"docket/internal/rank"
)

// A History is what the passes know of the repository. It is confidential, and its
// text is outside text. Its JSON form is also its stored form.
type History struct {
	// Head is the commit that was last read, at Read. It is zero before the first pass.
	Head gitstore.ID `json:"head,omitzero"`
	Read time.Time   `json:"read,omitzero"`
	// Fixes holds the likeliest security fixes in Head's ancestry, likeliest first.
	Fixes []Fix `json:"fixes"`
	// Fork is nil without a parent.
	Fork *Fork `json:"fork,omitzero"`
}

// MaxFixes is the most fixes that a [History] holds.
const MaxFixes = 1000

// A Fix is a commit that likely fixed a vulnerability.
type Fix struct {
	lineage.CommitRef
	Score      float64    `json:"score"`
	Class      rank.Class `json:"class"`
	Reasons    []string   `json:"reasons"`
	Advisories []string   `json:"advisories,omitempty"`
	Files      []File     `json:"files"`
}

// A File is one that a fix changed, under the path that it has now.
type File struct {
	Path      string   `json:"path"`
	Functions []string `json:"functions,omitempty"`
	// Exact holds a path that is not UTF-8, which a JSON string cannot.
	Exact []byte `json:"exact_path,omitempty"`
}

func (f *File) setPath(path string) {
	f.Path, f.Exact = path, nil
	if !utf8.ValidString(path) {
		f.Exact = []byte(path)
	}
}

// maxFiles bounds the stored files of one fix.
const maxFiles = 50

func fixOf(c *rank.Commit) *Fix {
	fix := &Fix{CommitRef: lineage.RefOf(c.Commit), Score: math.Round(10*c.Score) / 10, Class: c.Class(), Reasons: c.Reasons(), Advisories: c.Named()}
	for _, file := range c.Files[:min(len(c.Files), maxFiles)] {
		changed := File{Functions: file.Functions}
		changed.setPath(file.Path())
		fix.Files = append(fix.Files, changed)
	}
	return fix
}

// A Fork is the standing of the parent's fixes.
type Fork struct {
	ParentHead gitstore.ID        `json:"parent_head"`
	Checked    time.Time          `json:"checked"`
	Point      *lineage.CommitRef `json:"fork_point,omitzero"`
	Method     string             `json:"method"`
	// Findings lists the missing fixes first.
	Findings []fork.Finding `json:"findings"`
}

const histories ledger.Topic[History] = "lead-history"

// Read returns what the passes so far have learned.
func Read(ctx context.Context, r ledger.Reader) (*History, error) {
	history, err := histories.Get(ctx, r, own)
	for _, fix := range history.Fixes {
		for i, file := range fix.Files {
			fix.Files[i].Path = cmp.Or(string(file.Exact), file.Path)
		}
	}
	return &history, err
}

// digest names some text in ten hexadecimal digits.
func digest(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:5])
}
