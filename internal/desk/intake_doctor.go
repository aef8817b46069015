package desk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/intake"
)

// TokenWarning is the start-up check of the GitHub token. It says what is wrong
// with one whose scopes reach far beyond triage, or returns "".
func TokenWarning(ctx context.Context, workspace *config.Workspace, opts Options) string {
	d, err := newDesk(workspace, opts)
	if err != nil {
		return "" // opening the desk reports it
	}
	return d.TokenWarning(ctx)
}

// TokenWarning is [TokenWarning] for a desk that is open.
func (d *Desk) TokenWarning(ctx context.Context) string {
	settings := &d.workspace.Intake
	if !settings.Enabled() || settings.AllowOverprivilegedToken || d.workspace.Env.GitHubToken == "" || appID(d.workspace) != "" {
		return ""
	}
	// A token that fails here fails in the poll too, which reports it.
	account, _ := d.github.Account(ctx)
	broad := slices.DeleteFunc(slices.Clone(account.Scopes), func(scope string) bool {
		return !strings.HasPrefix(scope, "admin:") && !slices.Contains([]string{"repo", "delete_repo", "write:packages", "workflow"}, scope)
	})
	if len(broad) == 0 || account.Kind != github.UserAccount {
		return ""
	}
	warning := "the GitHub token has broad scopes (" + strings.Join(broad, ", ") + ")"
	if slices.ContainsFunc(settings.AutoApprove, func(c cases.Class) bool { return c != cases.ClassEscalate && c != cases.ClassDispatch }) {
		warning += ", and intake.auto_approve lets a model write with it"
	}
	return warning + ": use a fine-grained token or a GitHub App, or set intake.allow_overprivileged_token"
}

func (d *Desk) examineIntake(ctx context.Context) []Check {
	var checks []Check
	if settings := &d.workspace.Intake; settings.Enabled() {
		check := Check{Topic: "intake", Health: Fine, Text: "watches " + cmp.Or(strings.Join(settings.Repos, ", "), "all of "+settings.Org)}
		if !d.github.Authenticated() {
			check.Health, check.Fix = Warning, "without DOCKET_GITHUB_TOKEN it gets 60 requests an hour, and cannot reply"
		} else if warning := d.TokenWarning(ctx); warning != "" {
			check.Health, check.Fix = Warning, warning
		}
		checks = append(checks, check)
		for _, h := range slices.Concat(settings.Dispatchers, settings.Hooks) {
			if err := d.handlers().Check(h); err != nil {
				checks = append(checks, Check{Topic: "intake " + h.Name, Health: Fault, Text: err.Error()})
			}
		}
	}
	return append(checks, d.examineModel()...)
}

func (d *Desk) examineModel() []Check {
	settings := d.workspace.LLM
	if settings.Runner == "" {
		return nil
	}
	model := intake.NewModel(d.workspace, d.ledger, d.http)
	check := Check{Topic: "model", Health: Fine, Text: string(settings.Runner) + " at " + model.Client.Address()}
	if settings.Runner == config.RunnerClaudeCLI {
		if _, err := d.workspace.Program(settings.Program); err != nil {
			check.Health, check.Text = Fault, err.Error()
		}
	}
	if settings.Runner == config.RunnerAnthropic && model.Client.Key == "" {
		check.Health, check.Fix = Fault, "set "+settings.APIKeyEnv
	}
	return []Check{check}
}
