package workspace

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/textfile"
)

// State is how far a review has come, and what code it looked at.
type State struct {
	Pass int
	// Updated is the time of the last change, as the review wrote it.
	Updated string
	// Target describes the version of the code.
	Target string
	Dirty  bool

	// Snapshot is the id of the copy of the code under review, if one is recorded.
	Snapshot string
	Pinned   bool
	// Halted is set when the review meant to freeze the code and did not.
	Halted bool
	// SnapshotPass is the pass in which the snapshot was taken, or 0.
	SnapshotPass int

	root string
}

// UnknownTarget is the [State.Target] of a review that recorded none.
const UnknownTarget = "Unknown (VCS detection failed/error)"

type stateRecord struct {
	Pass     text      `json:"pass_number"`
	Updated  text      `json:"last_updated"`
	VCS      vcsRecord `json:"vcs_info"`
	Snapshot *struct {
		Root   text `json:"root"`
		ID     text `json:"snapshot_id"`
		Pinned text `json:"snapshot_pinned"`
		Pass   text `json:"pass"`
	} `json:"active_snapshot"`
}

type vcsRecord struct {
	Type     text `json:"vcs_type"`
	Branch   text `json:"branch"`
	Commit   text `json:"commit_hash"`
	Revision text `json:"revision"`
	Dirty    text `json:"dirty"`
}

func (w *Workspace) readState(archives []Folder) {
	var raw stateRecord
	found := w.readOptional(stateFile, &raw)
	s := State{Pass: raw.Pass.count(), Updated: raw.Updated.line(), Target: raw.VCS.describe(), Dirty: raw.VCS.Dirty.isTrue()}
	if snapshot := raw.Snapshot; snapshot != nil {
		s.Snapshot, s.Pinned, s.SnapshotPass = snapshot.ID.line(), snapshot.Pinned.isTrue(), snapshot.Pass.count()
		s.Halted, s.root = !s.Pinned, strings.TrimRight(snapshot.Root.line(), `/\`)
	}
	if s.Pass == 0 {
		if s.Pass = 1; len(archives) > 0 {
			s.Pass = archives[0].Pass + 1
		}
		problem := "missing"
		if found {
			problem = "no valid pass_number"
		}
		w.Remarks = append(w.Remarks, Remark{File: stateFile, Text: fmt.Sprintf("%s, so this is taken to be pass %d", problem, s.Pass)})
	}
	w.State = s
}

// readOptional decodes a file that need not be there, and reports whether it is.
func (w *Workspace) readOptional(name string, into any) bool {
	data, err := readFile(w.root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return false
	}
	if err == nil {
		err = unmarshal(data, into)
	}
	if err != nil {
		w.Remarks = append(w.Remarks, unreadable(name, err))
	}
	return true
}

func (v vcsRecord) describe() string {
	known := func(values ...text) string { return cmp.Or(cmp.Or(values...).line(), "(not recorded)") }
	var target string
	switch textfile.Keyword(v.Type.line()) {
	case "git":
		target = "Git branch " + known(v.Branch) + " at commit " + known(v.Commit, v.Revision)
	case "hg":
		target = "Mercurial branch " + known(v.Branch) + " at revision " + known(v.Commit, v.Revision)
	case "multi-vcs":
		target = "Multi-VCS (repo) manifest " + known(v.Revision, v.Commit)
	case "none":
		return "None (No version control detected)"
	default:
		return UnknownTarget
	}
	if v.Dirty.isTrue() {
		target += " (dirty)"
	}
	return target
}

// attempts is written as a number, or as an object with a count.
type attempts int

// UnmarshalJSONFrom implements [json.UnmarshalerFrom].
func (a *attempts) UnmarshalJSONFrom(d *jsontext.Decoder) (err error) {
	var raw struct {
		Count text `json:"count"`
	}
	if d.PeekKind() == '{' {
		err = json.UnmarshalDecode(d, &raw)
	} else {
		err = raw.Count.UnmarshalJSONFrom(d)
	}
	*a = attempts(raw.Count.count())
	return err
}

func (w *Workspace) readAttempts() {
	if info, err := w.root.Stat(archive); err == nil && info.IsDir() {
		w.readOptional(attemptsFile, &w.attempts)
	}
}

// attemptsAt tries both of the keys that a review counts attempts under.
func (w *Workspace) attemptsAt(f *cases.Finding) int {
	if len(w.attempts) == 0 {
		return 0
	}
	var path string
	if len(f.Locations) > 0 {
		path, _ = cases.SplitLocation(f.Locations[0])
	}
	count := w.attempts[normalTitle(f.Title)+"@"+path]
	if f.Signature != "" {
		count = max(count, w.attempts[f.Signature])
	}
	return int(count)
}

func normalTitle(title string) string {
	normal := strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || '0' <= r && r <= '9' {
			return r
		}
		return -1
	}, strings.ToLower(title))
	if normal == "" {
		sum := sha256.Sum256([]byte(title))
		return hex.EncodeToString(sum[:8])
	}
	return normal
}
