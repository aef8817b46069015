package inputs

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"docket/internal/gitcmd"
	"docket/internal/textfile"
)

// A Neighbour is a file that an earlier audit left in the target's top folder.
type Neighbour struct {
	Path string `json:"path"` // from the top folder
	Link bool   `json:"link,omitzero"`
}

// IncidentFiles lists incident_*/INCIDENTS.json in a folder.
func IncidentFiles(dir string) []Neighbour { return neighbours(dir, "incident_", "INCIDENTS.json") }

// AuditReports lists audit_*/REPORT.md in a folder.
func AuditReports(dir string) []Neighbour { return neighbours(dir, "audit_", "REPORT.md") }

func neighbours(dir, prefix, name string) []Neighbour {
	folders, _ := os.ReadDir(dir) // what cannot be listed has no neighbours to read
	var found []Neighbour
	for _, folder := range folders {
		if !strings.HasPrefix(folder.Name(), prefix) {
			continue
		}
		if info, err := os.Lstat(filepath.Join(dir, folder.Name(), name)); err == nil {
			found = append(found, Neighbour{folder.Name() + "/" + name, (folder.Type()|info.Mode())&fs.ModeSymlink != 0})
		}
	}
	return found
}

func (r Reader) openIncident(ctx context.Context, in *Input, file Neighbour) *document {
	if file.Link {
		return in.fail("skipped: symbolic link, not followed")
	}
	name := filepath.Join(r.Target, file.Path)
	if err := CheckUntracked(ctx, r.Target, filepath.Dir(name)); err != nil {
		return in.fail("skipped: %v", err)
	}
	return r.openFile(in, name)
}

// CheckUntracked fails unless the file or folder at an absolute path can be the
// auditor's own: what came with the target was written by whoever wrote that.
func CheckUntracked(ctx context.Context, target, name string) error {
	if !within(target, name) {
		return nil
	}
	switch tracked, err := gitcmd.Tracked(ctx, filepath.Dir(name), filepath.Base(name)); {
	case err != nil:
		return fmt.Errorf("git cannot say whether the target tracks it: %w", err)
	case tracked:
		return errors.New("tracked by the target, so not the auditor's own record")
	}
	return nil
}

func (r Reader) openFile(in *Input, name string) *document {
	if !filepath.IsAbs(name) {
		name = r.Dir + string(filepath.Separator) + name // uncleaned, as ".." may follow a link
	}
	if ThroughLink(name, r.Target) {
		return in.fail("skipped: symbolic link, or reached through one inside the target")
	}
	data, err := readRegular(name)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		err = failure.Err
	}
	if err != nil {
		return in.fail("missing or unreadable: %v", err)
	}
	return &document{filepath.Base(name), data}
}

// ThroughLink reports whether an absolute path is a symbolic link, or passes
// through one that lies inside target, where the target's author may have put it.
func ThroughLink(name, target string) bool {
	const separator = string(filepath.Separator)
	walked := ""
	parts := strings.Split(name, separator)
	for i, part := range parts {
		if info, err := os.Lstat(walked + part); err == nil && info.Mode()&fs.ModeSymlink != 0 {
			if i == len(parts)-1 || within(target, walked) {
				return true
			}
		}
		walked += part + separator
	}
	return false
}

// within reports whether name, with its links resolved, is folder or lies below it.
func within(folder, name string) bool {
	name, err := filepath.EvalSymlinks(name)
	return err == nil && gitcmd.Within(folder, name)
}

// readRegular follows no link, and refuses a pipe or a device.
func readRegular(name string) ([]byte, error) {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return nil, errors.New("not a regular file")
	}
	return textfile.Read(name, MaxBytes)
}
