package config_test

import (
	"testing"
	"time"
)

// The tests of each job show that it keeps to what is set here.
func TestLimitsHaveTheirDocumentedDefaults(t *testing.T) {
	w, err := loadNamed(t, "intake: {repos: [acme/gateway], hooks: [{program: page}]}\nllm: {runner: claude-cli}")
	if err != nil {
		t.Fatal(err)
	}
	for key, limit := range map[string]struct{ got, want int }{
		"intake.poll_interval_seconds":          {w.Intake.PollIntervalSeconds, 60},
		"intake.max_events_per_author_per_poll": {w.Intake.MaxEventsPerAuthorPerPoll, 20},
		"intake.max_events_per_repo_per_poll":   {w.Intake.MaxEventsPerRepoPerPoll, 200},
		"a hook's timeout, in seconds":          {int(w.Intake.Hooks[0].Timeout / time.Second), 30},
		"llm.timeout, in seconds":               {int(w.LLM.Timeout / time.Second), 120},
		"llm.concurrency":                       {w.LLM.Concurrency, 4},
		"llm.daily_tokens":                      {w.LLM.DailyTokens, 2_000_000},
		"webhooks.max_events_per_minute":        {w.Webhooks.MaxEventsPerMinute, 300},
		"webhooks.rate_limit_window_seconds":    {w.Webhooks.RateLimitWindowSeconds, 60},
		"reports.first_response_days":           {w.Reports.FirstResponseDays, 3},
		"reports.embargo_days":                  {w.Reports.EmbargoDays, 90},
		"disclosures.aged_after_days":           {w.Disclosures.AgedAfterDays, 30},
		"disclosures.deadline_days":             {w.Disclosures.DeadlineDays, 90},
		"findings.retry_cap":                    {w.Findings.RetryCap, 2},
	} {
		if limit.got != limit.want {
			t.Errorf("%s is %d, want %d", key, limit.got, limit.want)
		}
	}
	if in := w.Intake; in.ConfidenceThreshold != 0.7 || in.PreFilter.ConfidenceThreshold != 0.8 {
		t.Errorf("the thresholds are %g and %g", in.ConfidenceThreshold, in.PreFilter.ConfidenceThreshold)
	}
}
