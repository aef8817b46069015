package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/fork"
	"docket/internal/guard"
	"docket/internal/history"
	"docket/internal/history/inputs"
	"docket/internal/history/shown"
	"docket/internal/term"
)

const (
	defaultForkRows = 30
	sitesShown      = 2
)

// A forkRequest holds the flags of "docket fork".
type forkRequest struct {
	// Options holds the flags that it shares with "docket history".
	history.Options
	parentPin    string
	commits      []string
	changes, all bool
	ownPast      bool
}

func (a *app) forkCommand() *cobra.Command {
	var r forkRequest
	cmd := &cobra.Command{
		Use:   "fork",
		Short: "Tell which of its parent's fixes a fork lacks",
		Long: `Look for the parent's likely and known security fixes in a fork, through moved
files, renamed identifiers and reformatting. Each is present, missing,
not-applicable or unsure: a lead to verify, never a verdict.

Without --parent or history.parent, look for the project's own fixes whose old
form has come back. The fork may be a plain folder. Nothing is written, and the
network is used only for an https URL as the parent.

Exit status: 0 done, whatever was found; 2 usage or refused input; 3 the fork or
its parent cannot be read.`,
		Example: `  docket fork --parent https://github.com/acme/amm
  docket fork --repo ./unpacked --parent ../amm --commit 1a2b3c4 --json
  docket fork --parent ../amm --changes           # what this fork changed
  docket fork --own                               # fixes that came undone`,
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			configured := r.Repo == "" && r.Parent == "" && !r.ownPast
			around, err := a.completeCode(cmd, &r.Options)
			if err != nil {
				return err
			}
			if configured {
				r.adoptParent(around.settings)
			}
			opts, err := a.forkOptions(&r)
			if err != nil {
				return err
			}
			r.Known = a.knownAdvisories(cmd.Context(), around)
			return forkError(a.examineFork(cmd.Context(), opts, &r))
		},
	}
	flags := cmd.Flags()
	declareCode(flags, &r.Options)
	declareParent(flags, &r.Options)
	flags.StringVar(&r.parentPin, "parent-pin", "", "read the parent at this `REV` (default: HEAD)")
	flags.StringArrayVar(&r.commits, "commit", nil, "check this `SHA` of the parent, and not its likely fixes; repeats")
	flags.BoolVar(&r.changes, "changes", false, "list what the fork changed, dropped guards and changed constants first")
	flags.BoolVar(&r.ownPast, "own", false, "check the project against its own past, even if a parent is configured")
	flags.BoolVar(&r.all, "all", false, "show every row, as --json does")
	cmd.MarkFlagsMutuallyExclusive("own", "parent")
	cmd.MarkFlagsMutuallyExclusive("changes", "commit")
	return cmd
}

func (r *forkRequest) adoptParent(settings config.History) {
	r.Parent, r.Import = settings.Parent, cmp.Or(r.Import, settings.Import)
	if len(r.ParentPaths) == 0 {
		r.ParentPaths = settings.ParentPaths
	}
}

func (a *app) forkOptions(r *forkRequest) (fork.Options, error) {
	if err := inputs.CheckSource(r.Parent); err != nil {
		return fork.Options{}, cases.Refuse("--parent: %w", err)
	}
	switch remote := fork.IsURL(r.Parent); {
	case remote && r.Offline:
		return fork.Options{}, cases.Refuse("--offline needs the parent as a folder")
	case r.Parent == "" && r.changes:
		return fork.Options{}, cases.Refuse("--changes needs a --parent")
	case r.Parent != "" && !remote:
		r.Parent = a.path(r.Parent)
	}
	guards, err := guard.Load(r.Packs...)
	return fork.Options{
		Repo: a.path(r.Repo), Pin: r.Pin, Paths: r.Paths, Import: r.Import,
		Parent: r.Parent, ParentPin: r.parentPin, ParentPaths: r.ParentPaths, Guards: guards, Getenv: a.Getenv,
	}, refused(err)
}

// forkError puts an error down to a repository, unless the input was refused.
func forkError(err error) error {
	if _, isRefusal := errors.AsType[*cases.RefusedError](err); err == nil || isRefusal || errors.Is(err, context.Canceled) {
		return err
	}
	return repositoryError{errors.New(shown.URLs(err.Error()))}
}

func (a *app) examineFork(ctx context.Context, opts fork.Options, r *forkRequest) error {
	bar := a.diag.StartBar("comparing")
	var findings []fork.Finding
	var changes []fork.Change
	pair, err := fork.Open(ctx, opts)
	if err == nil {
		defer pair.Close()
		if r.changes {
			changes, err = pair.Changes(ctx)
		} else {
			findings, err = pair.Check(ctx, fork.Choice{Commits: r.commits, Advisories: r.Known})
		}
	}
	bar.Stop()
	if err != nil {
		return err
	}
	for _, problem := range pair.Problems() {
		a.warn(problem)
	}
	switch {
	case a.json:
		return errors.Join(emit(a.out, findings...), emit(a.out, changes...))
	case r.changes:
		a.printChanges(pair, changes, r.all)
	default:
		a.printFindings(pair, findings, r.all || len(r.commits) > 0)
	}
	return nil
}

func (a *app) printForkPoint(pair *fork.Pair) {
	switch {
	case pair.OwnPast():
		a.out.Printf("checking the project's own fixes at %s", pair.Parent.Pin.ID.Short())
	case pair.Point == nil:
		a.out.Wrap("", "no fork point: "+pair.Method)
	default:
		a.out.Wrap("", fmt.Sprintf("fork point %s %s (%s)", pair.Point.ID.Short(), pair.Point.Date, pair.Method))
	}
}

func (a *app) printFindings(pair *fork.Pair, findings []fork.Finding, all bool) {
	a.printForkPoint(pair)
	if len(findings) == 0 {
		a.out.Wrap("", fmt.Sprintf("no commit up to %s looks like a security fix in %s; name one with --commit", pair.Parent.Pin.ID.Short(), escape.Line(pair.Parent.Scope.String())))
		return
	}
	counts, listed := map[fork.Status]int{}, 0
	for _, f := range findings {
		if counts[f.Status]++; all || listed < defaultForkRows && (f.Status == fork.Missing || f.Status == fork.Unsure) {
			a.printForkFinding(f)
			listed++
		}
	}
	a.out.Blank()
	a.out.Wrap("", tallyOf(fork.Statuses(), counts)+". Each is a lead to verify, not a verdict."+notShown(len(findings)-listed))
}

func tallyOf[K ~string](order []K, counts map[K]int) string {
	var parts []string
	for _, key := range order {
		if counts[key] > 0 {
			parts = append(parts, number(counts[key])+" "+string(key))
		}
	}
	return strings.Join(parts, ", ")
}

func notShown(n int) string {
	if n == 0 {
		return ""
	}
	return " --all shows " + number(n) + " more."
}

func (a *app) printForkFinding(f fork.Finding) {
	status := string(f.Status)
	if f.Undone {
		status += " (undone)"
	}
	a.out.Blank()
	a.out.Fit(fmt.Sprintf("%s  %s %s %s", a.out.Paint(term.Bold, status), f.ID.Short(), f.Date, escape.Line(f.Subject)))
	a.out.Wrap("  - ", escape.Line(strings.Join(append([]string{fmt.Sprintf("it scores %.0f as a security fix", f.Score)}, f.Advisories...), ", ")))
	for _, reason := range f.Reasons {
		a.out.Wrap("  - ", escape.Line(reason))
	}
	for _, site := range f.Sites[:min(len(f.Sites), sitesShown)] {
		if site.Fork != nil {
			a.printPlace("fixed", &site.After)
			a.printPlace("here", site.Fork)
		}
	}
}

// printPlace puts a bar before each line, which keeps it from passing for ours.
func (a *app) printPlace(side string, place *fork.Place) {
	if place == nil {
		return
	}
	a.out.Printf("  %s", a.out.Paint(term.Faint, strings.TrimSpace(fmt.Sprintf("%-6s %s %s", side, escape.Line(place.String()), escape.Line(place.Function)))))
	for i, line := range place.Text {
		a.out.Fit(fmt.Sprintf("  %6d | %s", place.Line+i, escape.Terminal(strings.ReplaceAll(line, "\t", "    "))))
	}
}

func (a *app) printChanges(pair *fork.Pair, changes []fork.Change, all bool) {
	a.printForkPoint(pair)
	if len(changes) == 0 {
		a.out.Wrap("", "no change from the parent's "+pair.Base().Short()+", apart from moves, renames and formatting")
		return
	}
	counts, listed := map[fork.ChangeKind]int{}, 0
	for _, change := range changes {
		if counts[change.Kind]++; all || listed < defaultForkRows {
			a.out.Blank()
			a.out.Fit(a.out.Paint(term.Bold, string(change.Kind)) + "  " + escape.Line(change.Summary))
			a.printPlace("parent", change.Parent)
			a.printPlace("here", change.Fork)
			listed++
		}
	}
	a.out.Blank()
	a.out.Wrap("", "Against the parent's "+pair.Base().Short()+": "+tallyOf(fork.ChangeKinds(), counts)+"."+notShown(len(changes)-listed))
}
