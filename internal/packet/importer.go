package packet

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/packet/workspace"
	"docket/internal/privatefs"
	"docket/internal/redact"
	"docket/internal/sarif"
)

// An Importer makes cases of findings workspaces and SARIF files.
type Importer struct {
	Ledger    *ledger.Ledger
	Workspace *config.Workspace
}

// An Outcome accounts for one file or folder. Its Problems name files, and so are
// confidential.
type Outcome struct {
	cases.Reading
	Filtered, Reopened []cases.ID
}

// A followed is the home workspace as it was last stored. While its digest holds,
// storing it again would change nothing. Its JSON form is also its stored form.
type followed struct {
	Digest   string   `json:"digest"`
	Findings int      `json:"findings"`
	Failures []string `json:"failures,omitempty"`
}

const (
	lastFollowed ledger.Topic[followed] = "findings-home"
	homeMark     string                 = "home"
)

// Import takes a findings workspace or a SARIF file, one of some that are imported
// together. It returns nil for anything else.
func (im Importer) Import(ctx context.Context, path string, together []string) (*Outcome, error) {
	var c Collection
	root := im.Workspace.Root
	for _, other := range together {
		c.Beside = append(c.Beside, NameFrom(root, other))
	}
	if place, ok := Find(path); ok {
		if _, err := c.AddWorkspace(ctx, place, root); err != nil {
			return nil, err
		}
		return im.store(ctx, &c, NameFrom(root, place.Path()), "")
	}
	namedSARIF := strings.Contains(strings.ToLower(filepath.Base(path)), ".sarif")
	if privatefs.IsDir(path) || (errors.Is(c.AddSARIF(path, root), sarif.ErrNotSARIF) && !namedSARIF) {
		return nil, nil
	}
	return im.store(ctx, &c, NameFrom(root, path), "")
}

// Follow takes the home workspace, and returns nil if there is none. One that has
// not changed since the last call is hashed, and neither parsed nor compared.
func (im Importer) Follow(ctx context.Context) (*Outcome, error) {
	name, digest := NameFrom(im.Workspace.Root, HomeOf(im.Workspace).Path()), im.homeDigest(ctx)
	last, err := lastFollowed.Get(ctx, im.Ledger.Reader, homeMark)
	if err != nil {
		return nil, err
	}
	if digest != "" && digest == last.Digest {
		same := Import{Findings: last.Findings, Unchanged: last.Findings}
		return &Outcome{Reading: cases.Reading{Source: name, Account: same.String(), Problems: last.Failures}}, nil
	}
	var c Collection
	found, err := c.addHome(ctx, im.Workspace)
	if _, refused := errors.AsType[*cases.RefusedError](err); refused {
		return &Outcome{Reading: cases.Reading{Source: name, Account: "reading nothing", Error: err.Error()}}, nil
	}
	if err != nil || !found {
		return nil, err
	}
	if im.homeDigest(ctx) != digest {
		digest = "" // it changed while it was read
	}
	return im.store(ctx, &c, name, digest)
}

// homeDigest returns "" if the workspace cannot be opened, of which reading it will tell.
func (im Importer) homeDigest(ctx context.Context) string {
	home := HomeOf(im.Workspace)
	w, err := workspace.Open(home.Base, home.Name)
	if err != nil {
		return ""
	}
	defer w.Close()
	content, err := w.Digest(ctx)
	if err != nil {
		return ""
	}
	return cases.Fingerprint(config.Build(), NameFrom(im.Workspace.Root, home.Path()), content)
}

// store saves a collection with the digest of the home workspace, or with none for
// any other source: that may have changed cases which the home workspace shares.
func (im Importer) store(ctx context.Context, c *Collection, name, digest string) (*Outcome, error) {
	outcome := &Outcome{Reading: cases.Reading{Source: name}}
	for _, failure := range c.failures {
		outcome.Problems = append(outcome.Problems, redact.Secrets(failure))
	}
	return outcome, im.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		imported, err := Store(ctx, tx, c)
		if err != nil {
			return err
		}
		outcome.Account, outcome.Filtered, outcome.Reopened = imported.String(), imported.Filtered, imported.Reopened
		if err := c.recordFailures(ctx, tx, name); err != nil {
			return err
		}
		if err := c.recordReview(ctx, tx, name); err != nil {
			return err
		}
		if digest == "" {
			return lastFollowed.Delete(ctx, tx, homeMark)
		}
		return lastFollowed.Put(ctx, tx, homeMark, followed{digest, imported.Findings, outcome.Problems})
	})
}
