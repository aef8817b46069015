package config

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/gitcmd"
	"docket/internal/yamlfile"
)

// ErrUntrusted is wrapped by every refusal that `docket trust` would lift.
var ErrUntrusted = errors.New("the workspace is not trusted")

const trustHint = "review it, then run `docket trust`"

// A Setting is one thing that only a trusted workspace may do.
type Setting struct {
	Key   string // such as "watch.mirror"
	Value string // as JSON; for a file outside the workspace, its quoted path with links resolved
	Line  int    // 0 for a configuration file that is a link

	outside bool
}

// String returns "key: value".
func (s Setting) String() string { return s.Key + ": " + s.Value }

// Sensitive lists the settings that trust in the workspace covers.
func (w *Workspace) Sensitive() []Setting { return slices.Clone(w.sensitive) }

// RequireTrust returns nil for a trusted workspace, and otherwise an error that
// says why it is not, and how to trust it.
func (w *Workspace) RequireTrust() error {
	switch {
	case w.Trusted:
		return nil
	case w.lapsed:
		return fmt.Errorf("%w: a sensitive setting was removed from %s since it was trusted: %s", ErrUntrusted, w.File, trustHint)
	case w.File == "":
		return fmt.Errorf("%w: run `docket init` or `docket trust` in %s", ErrUntrusted, w.Root)
	default:
		return fmt.Errorf("%w: %s was found, not named: %s", ErrUntrusted, w.File, trustHint)
	}
}

// Trust loads the workspace whatever its settings, and records in the user's
// configuration folder that they are trusted. Without a configuration file it
// trusts the folder, until a file appears there.
func Trust(ctx context.Context, opts Options) (*Workspace, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	w, err := open(opts)
	if err != nil {
		return nil, err
	}
	if w, err = w.readTrusted(opts); err != nil {
		return nil, err
	}
	if err := w.writeGrant(opts); err != nil {
		return nil, fmt.Errorf("record the trust: %w", err)
	}
	return w, nil
}

func (w *Workspace) readTrusted(opts Options) (*Workspace, error) {
	if err := w.read(opts, func(Setting) error { return nil }); err != nil {
		return nil, err
	}
	w.Trusted = true
	return w, nil
}

// A grant is the stored record of one trusted workspace. It has a hash for each
// setting, so that a refusal can name the one that changed. Nil grants nothing.
type grant struct {
	Path     string   `json:"path"`
	Settings []string `json:"settings"` // sorted
}

func (g *grant) check(s Setting) error {
	what := s.Key
	if s.outside {
		what = fmt.Sprintf("%s, which leads out of the workspace to %s,", s.Key, s.Value)
	}
	if g == nil {
		return fmt.Errorf("%s is refused because %w: %s", what, ErrUntrusted, trustHint)
	}
	if _, ok := slices.BinarySearch(g.Settings, hash(s.String())); !ok {
		return fmt.Errorf("%s changed since the last `docket trust`, so %w: %s", what, ErrUntrusted, trustHint)
	}
	return nil
}

// covers reports whether exactly these settings were trusted. One that is gone
// counts too, since it may have been a restriction.
func (g *grant) covers(settings []Setting) bool {
	return g != nil && slices.Equal(g.Settings, hashes(settings))
}

func hashes(settings []Setting) []string {
	all := make([]string, len(settings))
	for i, s := range settings {
		all[i] = hash(s.String())
	}
	slices.Sort(all)
	return slices.Compact(all)
}

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:])
}

// subject is the path that trust is granted to.
func (w *Workspace) subject() string { return cmp.Or(w.File, w.Root) }

// grantFile is "" when the user has no configuration folder. Each workspace has
// a file of its own, so that commands running at once need no lock.
func (w *Workspace) grantFile(opts Options) string {
	for _, folder := range []string{
		opts.getenv("XDG_CONFIG_HOME"), filepath.Join(opts.getenv("HOME"), ".config"), opts.getenv("AppData"),
	} {
		if filepath.IsAbs(folder) {
			return filepath.Join(folder, "docket", "trust", hash(w.subject())+".json")
		}
	}
	return ""
}

func (w *Workspace) readGrant(ctx context.Context, opts Options) (*grant, error) {
	name := w.grantFile(opts)
	if name == "" || !exists(name) {
		return nil, nil
	}
	if err := w.refuseCommitted(ctx, name); err != nil {
		return nil, err
	}
	var g grant
	data, err := yamlfile.ReadFile(name)
	if err == nil {
		err = json.Unmarshal(data, &g, jsontext.AllowInvalidUTF8(true))
	}
	if err != nil {
		return nil, fmt.Errorf("read the record of trust %s: %w: `docket trust` writes it anew", name, err)
	}
	return &g, nil
}

// refuseCommitted keeps a commit from trusting itself where the home folder lies
// in the checkout, as it does in some containers.
func (w *Workspace) refuseCommitted(ctx context.Context, grantFile string) error {
	top, inGit := gitcmd.TopLevel(w.Root)
	target, err := resolve(grantFile)
	if err != nil || !inGit || !gitcmd.Within(top, target) {
		return err
	}
	tracked, err := gitcmd.Tracked(ctx, filepath.Dir(target), filepath.Base(target))
	if tracked {
		return fmt.Errorf("the record of trust %s is tracked by this checkout: point XDG_CONFIG_HOME outside it", grantFile)
	}
	return err
}

func (w *Workspace) writeGrant(opts Options) error {
	name := w.grantFile(opts)
	if name == "" {
		return errors.New("no configuration folder: set HOME or XDG_CONFIG_HOME, or name the file with --config")
	}
	data, err := json.Marshal(grant{Path: w.subject(), Settings: hashes(w.sensitive)},
		jsontext.Multiline(true), jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		return err
	}
	return writeAtomically(name, append(data, '\n'))
}

// writeAtomically replaces name with a file of mode 0600. A reader or a crash
// sees the old content or the new.
func writeAtomically(name string, data []byte) error {
	temp, err := os.CreateTemp(filepath.Dir(name), ".new-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), name)
}
