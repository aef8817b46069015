package render

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/google/renameio/v2"

	"docket/internal/cases"
	"docket/internal/packet"
	"docket/internal/privatefs"
	"docket/internal/textfile"
)

const (
	reportFolder = "report"
	// snapshotsFile records the snapshot behind each name, since two may share a tag.
	snapshotsFile = ".snapshots.json"
	// maxStem leaves room, in a name of 255 bytes, for a cut, an extension and the
	// marks of a temporary file.
	maxStem = 200
)

// Saved is the outcome of [Save].
type Saved struct {
	Files []string `json:"files"`
	// Skipped says which patches were not written, and why.
	Skipped []string `json:"skipped,omitempty"`
}

// Save writes a packet under its names in the report folder of a place. Each file
// is replaced in one step, and packets of other passes and snapshots stay.
func Save(place packet.Place, p *packet.Packet, formats []Format) (*Saved, error) {
	dir, err := makeFolder(place, reportFolder)
	if err != nil {
		return nil, err
	}
	stem, err := claimStem(dir, p)
	if err != nil {
		return nil, err
	}
	var cut string
	if p.Cut.Only != "" {
		cut += "-" + p.Cut.Only
	}
	if p.Cut.Executive {
		cut += "-executive"
	}
	saved := &Saved{}
	for _, format := range formats {
		paths := []string{filepath.Join(dir, stem+cut+"."+format.Extension)}
		if p.Cut.Only == "" {
			paths = append(paths, filepath.Join(dir, "review_packet-latest"+cut+"."+format.Extension))
		}
		if format.Name == patchFormat {
			err = saved.patches(place, p)
		} else {
			err, saved.Files = SaveAs(p, format, paths...), append(saved.Files, paths...)
		}
		if err != nil {
			return nil, err
		}
	}
	return saved, nil
}

// SaveAs writes a packet to files that only their owner can read.
func SaveAs(p *packet.Packet, format Format, paths ...string) error {
	files, writers := make([]*renameio.PendingFile, len(paths)), make([]io.Writer, len(paths))
	for i, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
			return cases.Refuse("%s is not a regular file, and would be replaced", path)
		}
		file, err := privatefs.Create(path)
		if err != nil {
			return fmt.Errorf("write %s: %w", path, err)
		}
		defer file.Cleanup() //nolint:errcheck // it does nothing once the file is in place
		files[i], writers[i] = file, file
	}
	if err := format.Write(io.MultiWriter(writers...), p); err != nil {
		return fmt.Errorf("write %s: %w", paths[0], err)
	}
	for _, file := range files {
		if err := file.CloseAtomicallyReplace(); err != nil {
			return err
		}
	}
	return nil
}

// makeFolder creates a private folder in a place, through no link that leads out.
func makeFolder(place packet.Place, name string) (string, error) {
	if err := os.MkdirAll(place.Base, 0o700); err != nil {
		return "", err
	}
	root, err := os.OpenRoot(place.Base)
	if err != nil {
		return "", err
	}
	defer root.Close()
	name = filepath.Join(place.Name, name)
	if err = root.MkdirAll(name, 0o700); err == nil {
		_, err = root.Stat(name)
	}
	if err != nil {
		return "", cases.Refuse("make the folder for the packet: %w; --output names another place", err)
	}
	dir := filepath.Join(place.Base, name)
	return dir, privatefs.MakeDir(dir)
}

// claimStem returns the name, less its ending, of this pass on this snapshot.
func claimStem(dir string, p *packet.Packet) (string, error) {
	stem := "review_packet_pass_" + strconv.Itoa(p.Pass)
	if p.Snapshot == "" {
		return stem, nil
	}
	stem += "_" + strings.Map(func(r rune) rune {
		if 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '-' {
			return r
		}
		return '_'
	}, p.Snapshot)

	sum := sha256.Sum256([]byte(p.Snapshot))
	digest := hex.EncodeToString(sum[:4])
	owners, err := readOwners(dir)
	if err != nil {
		return "", err
	}
	switch owner, claimed := owners[stem]; {
	case len(stem) > maxStem || claimed && owner != digest:
		return stem[:min(len(stem), maxStem-len(digest)-1)] + "_" + digest, nil
	case claimed:
		return stem, nil
	}
	owners[stem] = digest
	content, err := json.Marshal(owners, json.Deterministic(true))
	if err != nil {
		return "", err
	}
	return stem, privatefs.WriteFile(filepath.Join(dir, snapshotsFile), content)
}

func readOwners(dir string) (map[string]string, error) {
	path := filepath.Join(dir, snapshotsFile)
	var owners map[string]string
	if info, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) || err == nil && !info.Mode().IsRegular() {
		return map[string]string{}, nil
	}
	const maxSize = 16 << 20
	content, err := textfile.Read(path, maxSize)
	if err == nil {
		err = json.Unmarshal(content, &owners)
	}
	if err != nil || owners == nil {
		return nil, fmt.Errorf("read %s: %w; remove it", path, cmp.Or(err, fs.ErrInvalid))
	}
	return owners, nil
}

// patches writes a file for each diff, and removes those of earlier runs that
// this packet no longer vouches for.
func (s *Saved) patches(place packet.Place, p *packet.Packet) error {
	dir, err := makeFolder(place, filepath.Join(reportFolder, "patches"))
	if err != nil {
		return err
	}
	written := map[string]bool{}
	for _, e := range p.Entries {
		if e.Patch.Diff == "" {
			continue
		}
		patch, err := patchOf(e)
		if err != nil {
			s.Skipped = append(s.Skipped, e.ShortID+": "+err.Error())
			continue
		}
		name := e.ShortID + ".patch"
		written[name], s.Files = true, append(s.Files, filepath.Join(dir, name))
		if err := privatefs.WriteFile(filepath.Join(dir, name), []byte(patch)); err != nil {
			return err
		}
	}
	if p.Cut != (packet.Cut{}) {
		return nil
	}
	earlier, err := fs.Glob(os.DirFS(dir), "F-????????.patch")
	for _, name := range earlier {
		if !written[name] {
			err = errors.Join(err, os.Remove(filepath.Join(dir, name)))
		}
	}
	return err
}
