package cli

import (
	"context"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"github.com/dustin/go-humanize/english"
	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/packet"
	"docket/internal/packet/render"
	"docket/internal/term"
)

const packetGCPercent = 50

type packetFlags struct {
	request      desk.PacketRequest
	formats      []string
	output, date string
}

func (a *app) packetCommand() *cobra.Command {
	var flags packetFlags
	cmd := &cobra.Command{
		Use:   "packet [SARIF...]",
		Short: "Write the review packet, for executives and developers",
		Long: `Write the review packet under workspace/report/. It reports the findings workspace,
across all of its passes, and any SARIF files that are named. A folder names
another findings workspace. With neither, it reports the ledger's findings.`,
		Example: "  docket packet\n  docket packet --format html,patch\n  docket packet a.sarif b.sarif\n" +
			"  docket packet --executive --format html\n  docket packet --finding F-7K2M9QXA --output -",
		RunE: func(cmd *cobra.Command, args []string) error {
			for _, arg := range args {
				flags.request.Paths = append(flags.request.Paths, a.path(arg))
			}
			return a.runPacket(cmd.Context(), flags)
		},
	}
	f := cmd.Flags()
	f.StringSliceVarP(&flags.formats, "format", "f", nil,
		"one `FORMAT` or more of markdown, html, sarif, csv, json and patch, or all (default: by the name of the output, or markdown)")
	f.StringVarP(&flags.output, "output", "o", "", "write one format to this `FILE` instead; - is standard output")
	f.BoolVar(&flags.request.Cut.Executive, "executive", false, "leave out locations, evidence and patches")
	f.StringVar(&flags.request.Cut.Only, "finding", "", "write only the finding with this `ID`")
	f.BoolVar(&flags.request.FromLedger, "ledger", false, "report the ledger's findings, even if there is a findings workspace")
	f.IntVar(&flags.request.RetryCap, "retry-cap", 0, "a review stops reproducing after `N` attempts (default: findings.retry_cap, or 2)")
	f.StringVar(&flags.date, "date", "", "the `DATE` to print, in place of the review's own")
	return cmd
}

// check completes the request, and returns the formats to write.
func (f *packetFlags) check(json bool) (formats []render.Format, err error) {
	if f.formats == nil {
		formats = []render.Format{formatOfFile(f.output)}
	}
	for _, name := range f.formats {
		if strings.EqualFold(name, "all") {
			formats = append(formats, render.Formats()...)
			continue
		}
		format, err := render.ParseFormat(strings.TrimSpace(name))
		if err != nil {
			return nil, err
		}
		formats = append(formats, format)
	}
	if f.date != "" {
		if f.request.Date, err = time.Parse(time.DateOnly, f.date); err != nil {
			return nil, cases.Refuse("--date %q: write it year first, as in 2026-03-31", f.date)
		}
	}
	switch {
	case len(formats) == 0 || f.output != "" && len(formats) > 1:
		return nil, cases.Refuse("--format needs a format, and with --output exactly one")
	case f.output == "-" && json:
		return nil, cases.Refuse("--json and --output - both write to standard output: use --format json instead")
	case f.request.FromLedger && len(f.request.Paths) > 0:
		return nil, cases.Refuse("--ledger takes no files: \"docket import\" puts them in the ledger")
	case f.request.RetryCap < 0:
		return nil, cases.Refuse("--retry-cap needs a number of attempts, such as 2")
	}
	return formats, nil
}

// formatOfFile returns the format that a file's ending names, or else the default.
// Markdown in a file that opens as a page would let a finding's log run as HTML.
func formatOfFile(name string) render.Format {
	ending := strings.ToLower(strings.TrimPrefix(filepath.Ext(name), "."))
	if ending == "htm" {
		ending = "html"
	}
	if format, err := render.ParseFormat(ending); err == nil {
		return format
	}
	return render.Formats()[0]
}

func (a *app) runPacket(ctx context.Context, flags packetFlags) error {
	formats, err := flags.check(a.json)
	if err != nil {
		return err
	}
	workspace, err := a.workspace(ctx)
	if err != nil {
		return err
	}
	who := personAt(workspace)
	if flags.output == "-" && who.PublicOnly {
		return cases.Refuse("a packet is confidential, and a CI log is not: write it to a file, or list ci under confidential.allow")
	}
	// Nearly all that is read stays in use, so the default would double the peak for nothing.
	defer debug.SetGCPercent(debug.SetGCPercent(packetGCPercent))
	p, place, err := desk.CompilePacket(ctx, workspace, a.deskOptions(), who, flags.request)
	if err != nil {
		return err
	}
	switch flags.output {
	case "-":
		err = formats[0].Write(a.out, p)
	case "":
		var saved *render.Saved
		if saved, err = render.Save(place, p, formats); err == nil {
			err = a.printPacket(p, saved)
		}
	default:
		path := a.path(flags.output)
		if err = render.SaveAs(p, formats[0], path); err == nil {
			err = a.printPacket(p, &render.Saved{Files: []string{path}})
		}
	}
	if err != nil {
		return err
	}
	for _, failure := range who.Failures(p.Failures) {
		a.warn(failure)
	}
	return failedIf(len(p.Failures) > 0)
}

// printPacket prints counts and paths, and no text of a finding.
func (a *app) printPacket(p *packet.Packet, saved *render.Saved) error {
	if a.json {
		return emit(a.out, struct {
			*render.Saved
			Pass     int              `json:"pass"`
			Totals   packet.Totals    `json:"totals"`
			Risk     []packet.RiskRow `json:"risk"`
			Failures int              `json:"failures"`
		}{saved, p.Pass, p.Totals, p.Risk, len(p.Failures)})
	}
	here, _ := filepath.Abs(".")
	for _, file := range saved.Files {
		a.out.Printf("%s", escape.Line(packet.NameFrom(here, file)))
	}
	a.diag.Wrap("", render.Verdict(p))
	for _, banner := range p.Banners {
		a.remark("%s", a.diag.Paint(term.Caution, strings.ToLower(strings.TrimSuffix(banner.Label, ":"))))
	}
	if len(p.Oddities) > 0 {
		a.remark("%s in the input: see \"What was read\" in the packet", english.Plural(len(p.Oddities), "oddity", ""))
	}
	for _, skipped := range saved.Skipped {
		a.remark("no patch file for %s", escape.Line(skipped))
	}
	return nil
}
