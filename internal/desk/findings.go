package desk

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/ledger"
	"docket/internal/packet"
	"docket/internal/packet/render"
	"docket/internal/sarif"
)

// readFindings mirrors the findings workspace, if there is one, as cases.
func (d *Desk) readFindings(ctx context.Context, p *pass) error {
	var c packet.Collection
	home := packet.HomeOf(d.workspace)
	found, err := addHome(ctx, &c, d.workspace)
	if _, refused := errors.AsType[*cases.RefusedError](err); refused {
		return d.report(ctx, p, cases.Reading{Source: packet.NameFrom(d.workspace.Root, home.Path()), Account: "reading nothing", Error: err.Error()})
	}
	if err != nil || !found {
		return err
	}
	reading, imported, err := d.storeFindings(ctx, &c, home.Path(), d.printsInPublic())
	if err != nil {
		return err
	}
	p.filtered, p.reopened = append(p.filtered, imported.Filtered...), append(p.reopened, imported.Reopened...)
	return d.report(ctx, p, *reading)
}

// addHome adds the workspace's own findings, which must exist if they are configured.
func addHome(ctx context.Context, c *packet.Collection, workspace *config.Workspace) (bool, error) {
	found, err := c.AddWorkspace(ctx, packet.HomeOf(workspace), workspace.Root)
	if err == nil && !found && workspace.Findings.Workspace != "" {
		err = cases.Refuse("findings.workspace names %s, which has no findings/ folder", workspace.Findings.Workspace)
	}
	return found, err
}

// findingsImporter takes the findings workspaces and SARIF files among paths.
func (d *Desk) findingsImporter(paths []string) importer {
	return func(ctx context.Context, who Person, path string) (*cases.Reading, error) {
		var c packet.Collection
		for _, other := range paths {
			c.Beside = append(c.Beside, packet.NameFrom(d.workspace.Root, other))
		}
		return d.importFindings(ctx, who, &c, path)
	}
}

func (d *Desk) importFindings(ctx context.Context, who Person, c *packet.Collection, path string) (*cases.Reading, error) {
	if place, ok := packet.Find(path); ok {
		if _, err := c.AddWorkspace(ctx, place, d.workspace.Root); err != nil {
			return nil, err
		}
		path = place.Path()
	} else if isFolder(path) {
		return nil, nil
	} else if err := c.AddSARIF(path, d.workspace.Root); errors.Is(err, sarif.ErrNotSARIF) && !strings.Contains(strings.ToLower(filepath.Base(path)), ".sarif") {
		return nil, nil
	}
	reading, _, err := d.storeFindings(ctx, c, path, who.PublicOnly)
	return reading, err
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

func (d *Desk) storeFindings(ctx context.Context, c *packet.Collection, path string, publicOnly bool) (*cases.Reading, *packet.Import, error) {
	name := packet.NameFrom(d.workspace.Root, path)
	var imported *packet.Import
	err := d.ledger.Update(ctx, func(tx *ledger.Tx) (err error) {
		if imported, err = packet.Store(ctx, tx, c); err != nil {
			return err
		}
		return c.RecordFailures(ctx, tx, name)
	})
	if err != nil {
		return nil, nil, err
	}
	problems := Person{PublicOnly: publicOnly}.Failures(c.Failures())
	return &cases.Reading{Source: name, Account: imported.String(), Problems: problems}, imported, nil
}

// Failures returns as much of a packet's failures as the person may see: even
// the name of a finding's file can give the flaw away.
func (who Person) Failures(failures []string) []string {
	if who.PublicOnly && len(failures) > 0 {
		return []string{english.Plural(len(failures), "source", "") + " failed or could not be read; the packet names them"}
	}
	return failures
}

// PacketOptions choose a packet. The zero value is the whole one.
type PacketOptions struct {
	Cut packet.Cut
	// Date and RetryCap replace the recorded date and the configured cap.
	Date     time.Time
	RetryCap int
}

func (o PacketOptions) compile(c *packet.Collection, workspace *config.Workspace) (*packet.Packet, error) {
	settings := workspace.Findings
	if o.RetryCap > 0 {
		settings.RetryCap = o.RetryCap
	}
	return packet.Compile(c, packet.Options{Project: workspace.Project, Settings: settings, Date: o.Date, Cut: o.Cut})
}

// ErrNoFindings is wrapped by the refusal to make a packet of nothing.
var ErrNoFindings = errors.New("there are no findings to report")

// LedgerPacket returns the packet of the ledger's findings.
func (d *Desk) LedgerPacket(ctx context.Context, who Person, opts PacketOptions) (*packet.Packet, error) {
	if who.PublicOnly {
		return nil, cases.Refuse("the ledger's findings are confidential, and hidden here")
	}
	if _, err := d.wake(ctx); err != nil {
		return nil, err
	}
	var c packet.Collection
	if err := c.AddCases(ctx, d.ledger.Reader); err != nil {
		return nil, err
	}
	if c.Empty() {
		return nil, cases.Refuse("%w: \"docket import\" takes SARIF or a findings workspace", ErrNoFindings)
	}
	return opts.compile(&c, d.workspace)
}

// WritePacket writes the packet of the ledger's findings. If it refuses, it has
// written nothing.
func (d *Desk) WritePacket(ctx context.Context, who Person, w io.Writer, format render.Format, opts PacketOptions) error {
	p, err := d.LedgerPacket(ctx, who, opts)
	if err != nil {
		return err
	}
	return format.Write(w, p)
}

// A PacketRequest asks for the packet of some files. It needs no ledger.
type PacketRequest struct {
	PacketOptions
	// Paths holds SARIF files, and at most one findings workspace, which replaces
	// the workspace's own.
	Paths []string
	// FromLedger asks for the ledger's findings even if there is a findings workspace.
	FromLedger bool
}

// CompilePacket returns the packet of the findings workspace and of SARIF files,
// with the ledger's decisions, and the place where it belongs. With neither, it
// is the packet of the ledger. It creates no ledger.
func CompilePacket(ctx context.Context, workspace *config.Workspace, deskOpts Options, who Person, request PacketRequest) (_ *packet.Packet, _ packet.Place, err error) {
	var c packet.Collection
	place, found := packet.HomeOf(workspace), false
	if !request.FromLedger {
		if place, found, err = collect(ctx, &c, workspace, request.Paths); err != nil {
			return nil, place, err
		}
	}
	if !workspace.HasLedger() && !found {
		return nil, place, cases.Refuse("%w: %s has no findings/ folder, and there is no ledger\nname SARIF files or a findings workspace, as in \"docket packet scan.sarif\"",
			ErrNoFindings, place.Path())
	}
	if workspace.HasLedger() && (!found || !who.PublicOnly) {
		d, err := Open(ctx, workspace, deskOpts)
		if err != nil {
			return nil, place, err
		}
		defer d.Close()
		if !found {
			p, err := d.LedgerPacket(ctx, who, request.PacketOptions)
			return p, place, err
		}
		if err := d.addDecisions(ctx, &c); err != nil {
			return nil, place, err
		}
	}
	p, err := request.compile(&c, workspace)
	return p, place, err
}

func (d *Desk) addDecisions(ctx context.Context, c *packet.Collection) error {
	if _, err := d.wake(ctx); err != nil {
		return err
	}
	return c.AddDecisions(ctx, d.ledger.Reader)
}

// collect reads the paths and the findings workspace, and reports whether there
// was any of them.
func collect(ctx context.Context, c *packet.Collection, workspace *config.Workspace, paths []string) (place packet.Place, found bool, err error) {
	var scans []string
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return place, false, &cases.RefusedError{Err: err}
		}
		if !isFolder(path) {
			scans = append(scans, path)
			continue
		}
		if found {
			return place, false, cases.Refuse("a packet reports one findings workspace, and %s is a second folder", path)
		}
		if place, found = packet.Find(path); !found {
			return place, false, cases.Refuse("%s is no findings workspace: it has no findings/ folder", path)
		}
	}
	if found {
		_, err = c.AddWorkspace(ctx, place, workspace.Root)
	} else {
		place = packet.HomeOf(workspace)
		found, err = addHome(ctx, c, workspace)
	}
	for _, scan := range scans {
		_ = c.AddSARIF(scan, workspace.Root) // The packet names a file that fails.
	}
	return place, found || len(scans) > 0, err
}
