package api

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"

	"docket/internal/cases"
	"docket/internal/desk"
)

// showMetrics counts what the person may know of. Every figure is read from the
// ledger, so all servers that share one agree, and a restart resets nothing.
func (s *server) showMetrics(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	ctx := r.Context()
	overdue, err := s.desk.Inbox(ctx, who, cases.Query{State: cases.Open, Overdue: true, Limit: 1})
	if err != nil {
		return err
	}
	tally, err := s.desk.Tally(ctx, who)
	if err != nil {
		return err
	}
	effects, err := s.desk.Outbox(ctx, who, false)
	if err != nil {
		return err
	}
	sources, err := s.desk.Standings(ctx, who)
	if err != nil {
		return err
	}

	var e exposition
	e.addCases(tally, overdue.Total)
	e.addEffects(effects)
	e.addSources(sources)
	w.Header().Set("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
	_, _ = e.text.WriteTo(w) // a client that has gone needs no answer
	return nil
}

// An exposition is gauges in Prometheus's text format. The client library is not
// worth its cost to the start of every command, for gauges that need no registry.
type exposition struct{ text bytes.Buffer }

func (e *exposition) addCases(tally cases.Tally, overdue int) {
	sample := e.gauge("docket_cases", "Cases by kind and state.", "kind", "state")
	for _, kind := range cases.Kinds() {
		for _, state := range cases.States() {
			sample(int64(tally.Count(kind, state)), string(kind), string(state))
		}
	}
	e.gauge("docket_cases_overdue", "Open cases whose due time has passed.")(int64(overdue))
}

func (e *exposition) addEffects(unsettled []*cases.Effect) {
	counts := map[cases.EffectState]int64{}
	for _, effect := range unsettled {
		counts[effect.State]++
	}
	sample := e.gauge("docket_effects", "Effects in the outbox by state.", "state")
	for _, state := range []cases.EffectState{cases.EffectProposed, cases.EffectApproved, cases.EffectSending, cases.EffectFailed, cases.EffectUnknown} {
		sample(counts[state], string(state))
	}
}

func (e *exposition) addSources(sources []*cases.Source) {
	sample := e.gauge("docket_source_failing", "1 if the last attempt to read a source failed.", "source")
	for _, source := range sources {
		sample(int64(min(len(source.LastError), 1)), source.Name)
	}
	sample = e.gauge("docket_source_last_success_timestamp_seconds", "When a source was last read to its end, or 0 for never.", "source")
	for _, source := range sources {
		sample(max(source.LastSuccess.Unix(), 0), source.Name)
	}
}

// gauge starts a family, and returns the function that adds its samples.
func (e *exposition) gauge(name, help string, labels ...string) func(value int64, labelValues ...string) {
	fmt.Fprintf(&e.text, "# HELP %s %s\n# TYPE %[1]s gauge\n", name, help)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`)
	return func(value int64, labelValues ...string) {
		series := name
		if len(labels) > 0 {
			pairs := make([]string, len(labels))
			for i, label := range labels {
				pairs[i] = label + `="` + quote.Replace(strings.ToValidUTF8(labelValues[i], "\ufffd")) + `"`
			}
			series += "{" + strings.Join(pairs, ",") + "}"
		}
		fmt.Fprintf(&e.text, "%s %d\n", series, value)
	}
}
