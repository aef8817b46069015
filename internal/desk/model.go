package desk

import (
	"cmp"
	"context"
	"slices"
	"time"

	"docket/internal/cases"
	"docket/internal/intake"
)

// model returns the configured model, or nil if there is none or the desk sends nothing.
func (d *Desk) model() *intake.Model {
	if d.workspace.LLM.Runner == "" || !d.sends() {
		return nil
	}
	return intake.NewModel(d.workspace, d.ledger, d.http)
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
	reading, err := model.SecondOpinions(ctx, d.workspace.Project, d.workspace.Watch)
	if err != nil || reading == nil {
		return err
	}
	return d.report(ctx, p, *reading)
}

// A ModelUsage sums up the recent calls of models.
type ModelUsage struct {
	// Name is the configured model, or "".
	Name string
	// Periods end today. There are none if no model was called in the longest.
	Periods []ModelPeriod
	// Withheld is set if the totals may count confidential cases, and the person
	// may not know of those.
	Withheld bool
}

// A ModelPeriod sums up the calls of so many days.
type ModelPeriod struct{ Days, Calls, Failed, Tokens int }

// ModelUsage sums up the calls of today, and of the last 7 and 30 days.
func (d *Desk) ModelUsage(ctx context.Context, who Person) (ModelUsage, error) {
	llm := d.workspace.LLM
	usage := ModelUsage{Name: cmp.Or(llm.Model, string(llm.Runner))}
	if who.PublicOnly && d.workspace.Confidential.Allow.Permits(true, cases.Destination(llm.Runner)) {
		usage.Withheld = true
		return usage, nil
	}
	days, err := d.ModelUse(ctx)
	periods := []ModelPeriod{{Days: 1}, {Days: 7}, {Days: 30}}
	for i := range periods {
		p := &periods[i]
		first := d.now().UTC().AddDate(0, 0, 1-p.Days).Format(time.DateOnly)
		for _, day := range days {
			if day.Date >= first {
				p.Calls, p.Failed, p.Tokens = p.Calls+day.Calls, p.Failed+day.Failed, p.Tokens+day.Tokens
				usage.Periods = periods
			}
		}
	}
	return usage, err
}
