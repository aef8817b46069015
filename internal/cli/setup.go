package cli

import (
	"cmp"
	"context"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cli/view"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/setup"
)

func (a *app) initCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "init",
		Short: "Write a docket.yml for this repository",
		Long: `Write a short docket.yml for this repository, with keywords and feeds proposed
from its name and manifests, and trust it. A file that is there is left alone.

The settings of a triage.config.json are converted. If they name a URL, a model
or a credential, or lift a safeguard, read them and run "docket trust".
If a GitHub token is set, it is tried, and if it sees the repository's private
reports, they are polled.`,
		Example: "  docket init\n  docket -C ../gateway init",
		Args:    cobra.NoArgs,
		RunE:    func(cmd *cobra.Command, _ []string) error { return a.initialize(cmd.Context()) },
	}
}

// A workspaceLine is what init and trust print as JSON.
type workspaceLine struct {
	Root      string   `json:"root"`
	File      string   `json:"file,omitempty"`
	Trusted   bool     `json:"trusted"`
	Keywords  []string `json:"keywords"`
	Sensitive []string `json:"sensitive"`
	// Token is what init found out about the GitHub token.
	Token *desk.Check `json:"token,omitzero"`
}

func workspaceLineOf(w *config.Workspace) workspaceLine {
	line := workspaceLine{Root: w.Root, File: w.File, Trusted: w.Trusted, Keywords: w.Watch.Keywords}
	for _, setting := range w.Sensitive() {
		line.Sensitive = append(line.Sensitive, setting.String())
	}
	return line
}

func (a *app) initialize(ctx context.Context) error {
	proposal, err := setup.Propose(ctx, a.dir)
	if err != nil {
		return refused(err)
	}
	reports := a.proposeReports(ctx, &proposal)
	workspace, err := setup.Write(ctx, a.configOptions(), proposal)
	if err != nil {
		return refused(err)
	}
	for _, skipped := range proposal.Skipped {
		a.warn(skipped.Error())
	}
	token := desk.ExamineToken(ctx, workspace, a.deskOptions())
	if a.json {
		line := workspaceLineOf(workspace)
		line.Token = &token
		return emit(a.out, line)
	}
	a.out.Printf("wrote %s", escape.Line(workspace.File))
	var f view.Facts
	f.Add("repository", proposal.Repo)
	f.Add("read", strings.Join(proposal.Read, ", "))
	f.Add("keywords", cmp.Or(strings.Join(proposal.Keywords, ", "), "none was distinctive enough: add yours, and then the feeds"))
	f.Add("feeds", strings.Join(proposal.Feeds, ", "))
	if workspace.Env.GitHubToken == "" {
		f.Add("token", `none is set; GitHub's private reports need one, and "docket doctor" says how to get it`)
	} else {
		f.Add("reports", reports)
		f.Add("token", token.Text)
		f.Add("", token.Fix)
	}
	a.view.Facts(f)
	switch {
	case !workspace.Trusted:
		a.suggest(step{"trust", "after you have read the converted settings, which send text out or act alone"})
	case len(proposal.Keywords) == 0:
		a.suggest(step{"run", "once docket.yml has keywords and feeds"})
	default:
		a.suggest(step{"run", "after a look at the keywords"})
	}
	return nil
}

// setupSteps suggests init to a workspace that has no configuration.
func setupSteps(workspace *config.Workspace) []step {
	if workspace.File != "" {
		return nil
	}
	return []step{{"init", "write a docket.yml that says what to watch"}}
}

func (a *app) trustCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "trust",
		Short: "Trust this workspace's docket.yml",
		Long: `Trust this workspace's docket.yml, after you have read it.

A checkout may be hostile. Until it is trusted, its docket.yml may set only the
project, keywords, profile, limit and feeds inside it, and nothing is sent.
Trust ends when a sensitive setting changes.`,
		Example: "  docket trust",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspace, err := config.Trust(cmd.Context(), a.configOptions())
			if err != nil {
				return refused(err)
			}
			line := workspaceLineOf(workspace)
			if a.json {
				return emit(a.out, line)
			}
			a.out.Printf("trusted %s", escape.Line(cmp.Or(line.File, line.Root+", until it has a docket.yml")))
			for _, setting := range line.Sensitive {
				a.out.Wrap("  ", escape.Line(setting))
			}
			return nil
		},
	}
}

// proposeReports turns on the polling of private reports if the token allows it,
// and says which it did.
func (a *app) proposeReports(ctx context.Context, p *setup.Proposal) string {
	workspace, err := config.Load(ctx, a.configOptions())
	if err != nil || p.Repo == "" || workspace.File != "" {
		return "" // a file that is there is refused next
	}
	access, err := desk.ProbeReports(ctx, workspace, a.deskOptions(), p.Repo)
	switch {
	case err != nil:
		return "off: " + err.Error()
	case !access.Promising:
		return "off: " + access.Text
	}
	p.Reports, p.ReportOwner = true, access.Login
	return "on: " + access.Text
}
