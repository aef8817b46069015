package cases

import (
	"slices"
	"strings"
	"time"
	"unicode"
)

// An Outcome is the fixed part of a disposition, spelled as it is written.
type Outcome string

// The outcomes. Those that end in "until", "because" or "of" take an argument.
const (
	Scheduled     Outcome = "in-scope-and-scheduled"
	DeferredUntil Outcome = "in-scope-and-deferred-until"
	OutOfScope    Outcome = "out-of-scope-because"
	Duplicate     Outcome = "duplicate-of"
	Invalid       Outcome = "invalid-because"
	RiskAccepted  Outcome = "risk-accepted-until"
	NeedsInfo     Outcome = "needs-info"
	Fixed         Outcome = "fixed"
)

// maxClause keeps a disposition to one line. A longer account is a note.
const maxClause = 500

// A Disposition is one line from the fixed vocabulary of rulings.
type Disposition struct {
	Outcome Outcome
	// Clause is the reason for OutOfScope and Invalid, and the other case for
	// Duplicate.
	Clause string
	// Until is midnight UTC of the date on which the case comes back.
	Until time.Time
}

type spelling struct {
	outcome Outcome
	// short lists what people may type instead, longest first.
	short []string
}

// spellings is ordered so that no form is tried before a longer one that
// starts with it.
func spellings() []spelling {
	return []spelling{
		{DeferredUntil, []string{"in-scope-and-deferred", "deferred-until", "defer-until", "deferred", "defer"}},
		{Scheduled, []string{"in-scope", "scheduled", "schedule", "in"}},
		{OutOfScope, []string{"out-of-scope", "out-because", "out"}},
		{Duplicate, []string{"duplicate", "dup-of", "dup"}},
		{Invalid, []string{"invalid"}},
		{RiskAccepted, []string{"risk-accepted", "accept-risk", "risk"}},
		{NeedsInfo, []string{"info"}},
		{Fixed, nil},
	}
}

// DispositionHelp lists each short form with what it stands for.
const DispositionHelp = `  in               in-scope-and-scheduled: waits until it is fixed
  defer DATE       in-scope-and-deferred-until-DATE: a date, or 30d, 2w, 3m
  out REASON       out-of-scope-because-REASON
  dup ID           duplicate-of-ID
  invalid REASON   invalid-because-REASON
  risk DATE        risk-accepted-until-DATE
  info             needs-info
  fixed            fixed`

// ParseDisposition reads a disposition in its full or its short form, in any
// letter case. A relative date such as 30d counts from now.
func ParseDisposition(line string, now time.Time) (Disposition, error) {
	line = strings.Join(strings.Fields(line), " ")
	outcome, argument, ok := cutOutcome(line, true)
	if !ok {
		return Disposition{}, Refuse("%q is not a disposition; use one of:\n%s", line, DispositionHelp)
	}
	d := Disposition{Outcome: outcome}
	switch outcome {
	case DeferredUntil, RiskAccepted:
		if argument == "" {
			return Disposition{}, Refuse("%s needs a date, such as %s or 30d", outcome, now.AddDate(0, 1, 0).Format(time.DateOnly))
		}
		until, err := ParseDate(argument, now)
		if err != nil {
			return Disposition{}, err
		}
		d.Until = until
	case OutOfScope, Invalid, Duplicate:
		if err := checkClause(outcome, argument); err != nil {
			return Disposition{}, err
		}
		d.Clause = argument
	default:
		if argument != "" {
			return Disposition{}, Refuse("%s takes nothing after it, but has %q: put that in a note", outcome, argument)
		}
	}
	return d, nil
}

func checkClause(outcome Outcome, clause string) error {
	worded := strings.ContainsFunc(clause, func(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) })
	placeholder := strings.HasPrefix(clause, "<") && strings.HasSuffix(clause, ">") && strings.Count(clause, "<") == 1
	switch {
	case outcome == Duplicate && (!worded || placeholder):
		return Refuse("%s needs the other case, as in: dup D-7", outcome)
	case !worded || placeholder:
		return Refuse(`%s needs its reason, such as "the check belongs to the route", after it`, outcome)
	case len(clause) > maxClause:
		return Refuse("the reason is over %d bytes: keep it to one clause, and put the rest in a note", maxClause)
	}
	return nil
}

// StartsDisposition reports whether text opens as a disposition does. Short
// forms count only if short is set, since they are also ordinary words.
func StartsDisposition(text string, short bool) bool {
	_, _, ok := cutOutcome(text, short)
	return ok
}

func cutOutcome(line string, short bool) (outcome Outcome, argument string, ok bool) {
	for _, s := range spellings() {
		forms := []string{string(s.outcome)}
		if short {
			forms = append(forms, s.short...)
		}
		for _, form := range forms {
			if len(line) < len(form) || !strings.EqualFold(strings.ReplaceAll(line[:len(form)], " ", "-"), form) {
				continue
			}
			if rest := line[len(form):]; rest == "" || strings.ContainsRune("-: ", rune(rest[0])) {
				return s.outcome, strings.TrimSpace(rest[min(1, len(rest)):]), true
			}
		}
	}
	return "", "", false
}

// String gives the full form, which [ParseDisposition] reads back.
func (d Disposition) String() string {
	switch {
	case !d.Until.IsZero():
		return string(d.Outcome) + "-" + d.Until.Format(time.DateOnly)
	case d.Clause != "":
		return string(d.Outcome) + "-" + d.Clause
	}
	return string(d.Outcome)
}

// IsZero reports whether d is no disposition at all.
func (d Disposition) IsZero() bool { return d.Outcome == "" }

// Equal reports whether d and other are the same ruling.
func (d Disposition) Equal(other Disposition) bool { return d.String() == other.String() }

// State returns the state in which the disposition leaves a case.
func (d Disposition) State() State {
	switch d.Outcome {
	case Scheduled, NeedsInfo:
		return Waiting
	case DeferredUntil, RiskAccepted:
		return Deferred
	default:
		return Closed
	}
}

// InScope reports whether the ruling puts the case in scope, and whether it
// says anything about scope at all.
func (d Disposition) InScope() (in, rules bool) {
	switch d.Outcome {
	case Scheduled, DeferredUntil, RiskAccepted, Fixed:
		return true, true
	case OutOfScope:
		return false, true
	default:
		return false, false
	}
}

func (d Disposition) duplicates(c *Case) bool {
	return d.Outcome == Duplicate && (d.Clause == c.ID.String() || slices.Contains(c.Names(), d.Clause))
}

// MarshalText implements [encoding.TextMarshaler].
func (d Disposition) MarshalText() ([]byte, error) { return []byte(d.String()), nil }

// UnmarshalText reads back what MarshalText wrote. It applies none of the
// checks on typed input, so that a stored ruling always loads.
func (d *Disposition) UnmarshalText(text []byte) (err error) {
	outcome, argument, ok := cutOutcome(string(text), false)
	if !ok {
		return Refuse("%q is not a disposition", text)
	}
	*d = Disposition{Outcome: outcome}
	if d.State() == Deferred {
		d.Until, err = time.Parse(time.DateOnly, argument)
		return err
	}
	d.Clause = argument
	return nil
}
