package packet

import (
	"fmt"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// This file words a finding's facts, the same for every format and for its case.

// Verification says how far a finding is proven.
func Verification(f *cases.Finding) string {
	switch status := f.Repro.Status; {
	case f.Tool != "":
		return strings.TrimSpace("reported by "+f.Tool+" "+f.Rule) + ", not reproduced"
	case status == cases.FailedToReproduce:
		return "failed to reproduce"
	case f.Chain:
		return "exploit chain, not reproduced end to end"
	case status == cases.Reproduced:
		return "reproduced"
	case status == cases.StaticallyConfirmed && f.Repro.Trace != "":
		return "statically confirmed, with proof of execution (" + f.Repro.Trace + ")"
	case status == cases.StaticallyConfirmed:
		return "statically confirmed, without proof of execution"
	case status == cases.NotAttempted:
		return "reproduction not attempted"
	case status == "":
		return "no reproduction recorded"
	default:
		return fmt.Sprintf("not reproduced (status %s)", status)
	}
}

// Priority gives a finding's rating, and says if no review has calibrated it.
func Priority(f *cases.Finding) string {
	switch rating := f.Rating(); {
	case rating == vuln.Unknown:
		return "UNRATED"
	case f.Priority == vuln.Unknown:
		return strings.ToUpper(rating.String()) + " (uncalibrated)"
	default:
		return strings.ToUpper(rating.String())
	}
}

// Score gives a finding's risk score, or "" if it has none.
func Score(f *cases.Finding) string {
	if f.Score == 0 {
		return ""
	}
	return strings.TrimSuffix(fmt.Sprintf("%.2f", f.Score), "0")
}

// Ruling gives a person's decision on an entry, or "" if there is none.
func (e *Entry) Ruling() string {
	if e.Decision == nil {
		return ""
	}
	return fmt.Sprintf("%s, by %s on %s", e.Decision.Disposition, e.Decision.By, e.Decision.At.UTC().Format(time.DateOnly))
}
