package sarif

import (
	"bufio"
	"bytes"
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	jsonv1 "github.com/go-json-experiment/json/v1"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

// MaxSize is the most bytes that [Read] takes.
const MaxSize = 512 << 20

// ErrNotSARIF is wrapped by the error for content in another format.
var ErrNotSARIF = errors.New("not SARIF")

// A Report is the content of one file.
type Report struct {
	Scans []Scan
	// Digest tells this content from any other.
	Digest string
	// Oddity describes the first value of a wrong type, which was passed over.
	Oddity string
}

// A Scan is one run of one scanner.
type Scan struct {
	Tool string
	// Category tells apart the scans that one tool makes of different parts.
	Category string
	Revision string
	// Failure says why the results cannot be taken as complete, if they cannot.
	Failure string
	Results []Result
}

// A Status says whether a result is a present problem.
type Status uint8

// The statuses. A result has the first that fits after Live.
const (
	Live Status = iota
	NotAProblem
	Absent
	Suppressed
)

// A Result is one result, with all of its references resolved.
type Result struct {
	// Rule is the rule's id, and Title its short description.
	Rule, RuleName, Title string
	Message, Help         string

	Status Status
	// Justification is the reason given for a suppression.
	Justification string
	Level         Level
	Severity      vuln.Severity
	CWEs          []vuln.CWE
	Tags          []string
	Places        []Place
	// Fingerprint joins the scanner's fingerprints. Distinct results may share one.
	Fingerprint string
}

// A Place is a file, relative to the repository where that is known, or a symbol.
type Place struct {
	Path         string
	Line, Column int
	Snippet      string
}

// Read reads a SARIF file. Absolute paths below root are made relative to it.
func Read(r io.Reader, root string) (*Report, error) {
	data, err := load(r)
	if err != nil {
		return nil, err
	}
	var l log
	err = json.Unmarshal(data, &l, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true),
		jsonv1.ReportErrorsWithLegacySemantics(true))
	mistyped, tolerable := errors.AsType[*jsonv1.UnmarshalTypeError](err)
	switch {
	case err != nil && !tolerable:
		return nil, fmt.Errorf("%w: %w", ErrNotSARIF, err)
	case l.Runs == nil && l.Version != "2.1.0" && !strings.Contains(l.Schema, "sarif"):
		return nil, fmt.Errorf("%w: it has no runs", ErrNotSARIF)
	case strings.HasPrefix(l.Version, "1."):
		return nil, errors.New("it is SARIF 1: have the scanner write version 2.1.0")
	}

	sum := sha256.Sum256(data)
	report := &Report{Digest: hex.EncodeToString(sum[:16])}
	if tolerable {
		report.Oddity = fmt.Sprintf("%s has the wrong type (%s), and was passed over", mistyped.Field, mistyped.Value)
	}
	for i := range l.Runs {
		report.Scans = append(report.Scans, newResolver(&l.Runs[i], root).scan())
	}
	return report, nil
}

// load reads all of r, unless its start or the size of its file rules it out.
func load(r io.Reader) ([]byte, error) {
	text := bufio.NewReader(textfile.NewReader(r))
	start, _ := text.Peek(512) // an error comes again below
	if start = bytes.TrimSpace(start); len(start) > 0 && start[0] != '{' {
		return nil, fmt.Errorf("%w: it is no JSON object", ErrNotSARIF)
	}
	tooLarge := fmt.Errorf("it is larger than %d MiB: scan in parts", MaxSize>>20)
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil && info.Size() > MaxSize {
			return nil, tooLarge
		}
	}
	data, err := io.ReadAll(io.LimitReader(text, MaxSize+1))
	if len(data) > MaxSize {
		return nil, tooLarge
	}
	return data, err
}

// A resolver follows the references within one run.
type resolver struct {
	*run
	// components holds the driver, then the extensions.
	components []*indexedComponent
	overrides  map[override]Level
	roots      []string
}

type override struct {
	invocation int
	rule       *rule
}

func newResolver(source *run, root string) *resolver {
	r := &resolver{run: source, overrides: map[override]Level{}}
	r.components = append(r.components, indexComponent(&r.Tool.Driver))
	for i := range r.Tool.Extensions {
		r.components = append(r.components, indexComponent(&r.Tool.Extensions[i]))
	}
	for i, invocation := range r.Invocations {
		for _, o := range invocation.Overrides {
			if rule, _ := r.findRule(o.Descriptor); rule != nil {
				r.overrides[override{i, rule}] = o.Configuration.Level
			}
		}
	}
	r.roots = r.findRoots(root)
	return r
}

func (r *resolver) scan() Scan {
	scan := Scan{Tool: r.Tool.Driver.Name, Failure: r.failure(), Results: make([]Result, len(r.Results))}
	// What follows the last slash names one run, not its category.
	scan.Category = r.Automation.ID[:max(strings.LastIndexByte(r.Automation.ID, '/'), 0)]
	if len(r.Provenance) > 0 {
		scan.Revision = r.Provenance[0].Revision
	}
	for i := range r.Results {
		scan.Results[i] = r.result(&r.Results[i])
	}
	return scan
}

func (r *resolver) failure() string {
	for _, invocation := range r.Invocations {
		if invocation.Successful == nil || *invocation.Successful {
			continue
		}
		for _, notice := range slices.Concat(invocation.ExecutionNotices, invocation.ConfigurationNotices) {
			if notice.Level == Error && notice.Message.Text != "" {
				return "the scanner reported a failure: " + fill(notice.Message.Text, notice.Message.Arguments)
			}
		}
		return "the scanner reported a failure"
	}
	if r.Results == nil {
		return "the scanner gave no list of results"
	}
	return ""
}

func (r *resolver) result(raw *result) Result {
	ref := raw.Rule
	ref.ID, ref.Index = cmp.Or(raw.RuleID, ref.ID), cmp.Or(ref.Index, raw.RuleIndex)
	found, owner := r.findRule(ref)
	rule := cmp.Or(found, &rule{})

	result := Result{
		Rule:        cmp.Or(ref.ID, rule.ID),
		RuleName:    rule.Name,
		Title:       rule.Short.Text,
		Message:     messageText(raw.Message, rule, owner),
		Help:        cmp.Or(rule.Help.Text, rule.Full.Text),
		Level:       effectiveLevel(raw.Level, r.overrides[override{raw.Provenance.Invocation, found}], rule.Default.Level),
		CWEs:        weaknesses(raw, rule),
		Tags:        rule.Properties.Tags,
		Fingerprint: fingerprint(raw),
	}
	result.Status, result.Justification = status(raw)
	result.Severity = cmp.Or(securitySeverity(raw.Properties), securitySeverity(rule.Properties), levelSeverity(raw.Kind, result.Level))
	for i := range raw.Locations {
		if place := r.place(&raw.Locations[i]); place.Path != "" {
			result.Places = append(result.Places, place)
		}
	}
	return result
}

func status(raw *result) (_ Status, justification string) {
	switch {
	case raw.Kind == "pass" || raw.Kind == "notApplicable" || raw.Kind == "informational":
		return NotAProblem, ""
	case raw.Baseline == "absent":
		return Absent, ""
	}
	for _, s := range raw.Suppressions {
		// One that is under review or was rejected hides nothing.
		if s.Status == "accepted" || s.Status == "" && s != (suppression{}) {
			return Suppressed, s.Justification
		}
	}
	return Live, ""
}

func fingerprint(raw *result) string {
	var joined strings.Builder
	for _, prints := range []map[string]scalar{raw.Fingerprints, raw.Partial} {
		for _, name := range slices.Sorted(maps.Keys(prints)) {
			if value := string(prints[name]); value != "" && value != withheld {
				joined.WriteString(name + "=" + value + ";")
			}
		}
	}
	return joined.String()
}

// withheld is what Semgrep writes for every fingerprint and snippet when it is
// not logged in.
const withheld = "requires login"
