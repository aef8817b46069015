package desk

import (
	"context"
	"errors"
	"time"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/packet"
)

func (d *Desk) findings() packet.Importer {
	return packet.Importer{Ledger: d.ledger, Workspace: d.workspace}
}

// readFindings mirrors the findings workspace, if there is one, as cases.
func (d *Desk) readFindings(ctx context.Context, p *pass) error {
	imported, err := d.findings().Follow(ctx)
	if err != nil || imported == nil {
		return err
	}
	p.list(imported.Filtered, imported.Reopened)
	imported.Problems = Person{PublicOnly: d.printsInPublic()}.Failures(imported.Problems)
	return d.report(ctx, p, imported.Reading)
}

// findingsImporter takes the findings workspaces and SARIF files among paths.
func (d *Desk) findingsImporter(paths []string) importer {
	return func(ctx context.Context, who Person, path string) (*cases.Reading, error) {
		imported, err := d.findings().Import(ctx, path, paths)
		if err != nil || imported == nil {
			return nil, err
		}
		imported.Problems = who.Failures(imported.Problems)
		return &imported.Reading, nil
	}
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
	if err := c.AddCases(ctx, d.ledger.Reader, opts.Cut); err != nil {
		return nil, err
	}
	if c.Empty() {
		return nil, cases.Refuse("%w: \"docket import\" takes SARIF or a findings workspace", ErrNoFindings)
	}
	return opts.compile(&c, d.workspace)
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
		if place, found, err = c.Gather(ctx, workspace, request.Paths); err != nil {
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
		if err := d.addDecisions(ctx, &c, request.Cut); err != nil {
			return nil, place, err
		}
	}
	p, err := request.compile(&c, workspace)
	return p, place, err
}

func (d *Desk) addDecisions(ctx context.Context, c *packet.Collection, cut packet.Cut) error {
	if _, err := d.wake(ctx); err != nil {
		return err
	}
	return c.AddDecisions(ctx, d.ledger.Reader, cut)
}
