package desk

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"docket/internal/intake"
	"docket/internal/llm"
	"docket/internal/notify"
	"docket/internal/scope"
	"docket/internal/yamlfile"
)

// model returns the configured model, or nil if there is none or it must not be called.
func (d *Desk) model() *intake.Model {
	w := d.workspace
	if w.LLM.Runner == "" || d.rehearsal {
		return nil
	}
	client := &llm.Client{Settings: w.LLM, HTTP: d.http, Exec: d.runModelProgram}
	if w.LLM.APIKeyEnv != "" {
		client.Key = w.Env.Lookup(w.LLM.APIKeyEnv)
	}
	return &intake.Model{Client: client, Ledger: d.ledger, Clearance: w.Confidential.Allow}
}

// runModelProgram passes on no credential: the program signs in by its own files.
func (d *Desk) runModelProgram(ctx context.Context, dir string, args []string, input []byte) ([]byte, error) {
	w := d.workspace
	path, err := w.Program(w.LLM.Program)
	if err != nil {
		return nil, &llm.Error{Cause: llm.Misconfigured, Message: err.Error()}
	}
	env := notify.Environment(w.Env.Lookup, "CLAUDE_CONFIG_DIR", "XDG_CONFIG_HOME")
	return notify.Program{Path: path, Args: args, Dir: dir, Env: env, Timeout: w.LLM.Timeout}.Run(ctx, input)
}

// ModelUse sums up the use of models by day, oldest first.
func (d *Desk) ModelUse(ctx context.Context) ([]*intake.Day, error) {
	return intake.Days.All(ctx, d.ledger.Reader)
}

// ModelCalls says whose text was sent to which model on a day, in UTC.
func (d *Desk) ModelCalls(ctx context.Context, who Person, day time.Time) ([]*intake.Call, error) {
	calls, err := intake.CallsOn(day.UTC().Format(time.DateOnly)).All(ctx, d.ledger.Reader)
	return slices.DeleteFunc(calls, func(call *intake.Call) bool { return who.PublicOnly && call.Confidential }), err
}

func (d *Desk) getSecondOpinions(ctx context.Context, p *pass) error {
	model := d.model()
	if model == nil || !d.workspace.LLM.SecondOpinion {
		return nil
	}
	description, err := d.describeScope()
	if err != nil {
		return err
	}
	reading, err := model.SecondOpinions(ctx, description)
	if err != nil || reading == nil {
		return err
	}
	return d.report(ctx, p, *reading)
}

// describeScope gives the watch's scope in the words of its profile.
func (d *Desk) describeScope() (_ string, err error) {
	w := d.workspace
	source, builtin := scope.Source(w.Watch.Profile)
	if !builtin {
		if source, err = yamlfile.ReadFile(w.Watch.Profile); err != nil {
			return "", err
		}
	}
	var profile struct {
		Description string
		In, Out     []struct{ Name, Description string }
	}
	if err := yamlfile.DecodeLoose(w.Watch.Profile, source, &profile); err != nil {
		return "", err
	}
	var b strings.Builder
	fmt.Fprintf(&b, "Project: %s\nKeywords: %s\n%s\n", w.Project.Name, strings.Join(w.Watch.Keywords, ", "), profile.Description)
	for _, shape := range profile.In {
		fmt.Fprintf(&b, "In scope: %s (%s)\n", shape.Name, shape.Description)
	}
	for _, shape := range profile.Out {
		fmt.Fprintf(&b, "Out of scope: %s (%s)\n", shape.Name, shape.Description)
	}
	return b.String(), nil
}
