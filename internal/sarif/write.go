package sarif

import (
	"cmp"
	"errors"
	"io"
	"net/url"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/escape"
	"docket/internal/vuln"
)

// GitHub's limits.
const (
	maxRunResults  = 25_000
	maxTags        = 20
	maxDescription = 1024
)

// noPlace stands in for the file of an alert that has none, which GitHub refuses.
const noPlace = "no-source-location"

// An Alert is a result to write. Each gets a rule of its own, since GitHub takes
// the severity from the rule.
type Alert struct {
	// ID is unique, and the same in every export.
	ID                   string
	Title, Message, Help string
	Severity             vuln.Severity
	// Score, from 0 to 10, is moved into the band of Severity.
	Score  float64
	CWEs   []vuln.CWE
	Places []Place
	// Suppression, if set, is the reason why the alert needs no work.
	Suppression string
}

// An Export is a list of alerts, which are made as they are written.
type Export struct {
	Tool  string
	Count int
	Alert func(i int) Alert
	// Failures makes the scan a failed one, and Warnings does not.
	Failures, Warnings []string
}

// Write writes an export, in several runs if it is too long for one.
func Write(w io.Writer, e Export) error {
	encoder := jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	var err error
	tokens := func(tokens ...jsontext.Token) {
		for _, token := range tokens {
			err = errors.Join(err, encoder.WriteToken(token))
		}
	}
	tokens(jsontext.BeginObject,
		jsontext.String("$schema"), jsontext.String("https://json.schemastore.org/sarif-2.1.0.json"),
		jsontext.String("version"), jsontext.String("2.1.0"),
		jsontext.String("runs"), jsontext.BeginArray)
	for start := 0; err == nil && start < max(e.Count, 1); start += maxRunResults {
		err = json.MarshalEncode(encoder, e.run(start))
	}
	if err == nil {
		tokens(jsontext.EndArray, jsontext.EndObject)
	}
	return err
}

func (e Export) run(start int) *run {
	count := min(maxRunResults, e.Count-start)
	r := &run{Invocations: []invocation{e.invocation()}, Results: make([]result, count)}
	r.Tool.Driver = component{Name: e.Tool, Rules: make([]rule, count)}
	if start > 0 {
		r.Automation.ID = "part-" + strconv.Itoa(start/maxRunResults+1) + "/"
	}
	for i := range count {
		alert := e.Alert(start + i)
		r.Tool.Driver.Rules[i], r.Results[i] = alert.rule(), alert.result(i)
	}
	return r
}

func (e Export) invocation() invocation {
	v := invocation{Successful: new(len(e.Failures) == 0)}
	for _, failure := range e.Failures {
		v.ExecutionNotices = append(v.ExecutionNotices, notification{Error, plain(failure)})
	}
	for _, warning := range e.Warnings {
		v.ExecutionNotices = append(v.ExecutionNotices, notification{Warning, plain(warning)})
	}
	return v
}

func (a *Alert) rule() rule {
	title := plain(escape.Truncate(escape.Line(a.Title), maxDescription/2))
	r := rule{ID: a.ID, Short: title, Full: title, Help: plain(cmp.Or(a.Help, a.Title)), Default: configuration{a.level()}}
	r.Properties.Tags = []string{"security"}
	for _, cwe := range a.CWEs {
		if tag := "external/cwe/" + strings.ToLower(cwe.String()); len(r.Properties.Tags) < maxTags && !slices.Contains(r.Properties.Tags, tag) {
			r.Properties.Tags = append(r.Properties.Tags, tag)
		}
	}
	if a.Severity >= vuln.Low {
		r.Properties.Severity = jsontext.Value(`"` + strconv.FormatFloat(a.bandedScore(), 'f', 1, 64) + `"`)
	}
	return r
}

func (a *Alert) bandedScore() float64 {
	band := [...][2]float64{vuln.Low: {0.1, 3.9}, vuln.Medium: {4, 6.9}, vuln.High: {7, 8.9}, vuln.Critical: {9.1, 10}}[a.Severity]
	return min(max(a.Score, band[0]), band[1])
}

func (a *Alert) level() Level {
	switch {
	case a.Severity >= vuln.High:
		return Error
	case a.Severity == vuln.Medium || a.Severity == vuln.Unknown:
		return Warning
	}
	return Note
}

func (a *Alert) result(index int) result {
	r := result{
		RuleID: a.ID, RuleIndex: &index, Level: a.level(), Message: plain(a.Message),
		Partial: map[string]scalar{"findingId/v1": scalar(a.ID)},
	}
	if a.Suppression != "" {
		r.Suppressions = []suppression{{Kind: "external", Status: "accepted", Justification: escape.Line(a.Suppression)}}
	}
	for _, place := range a.Places {
		if !strings.Contains(place.Path, "://") {
			r.Locations = append(r.Locations, place.location())
		}
	}
	if len(r.Locations) == 0 {
		r.Locations = []location{Place{}.location()}
	}
	return r
}

func (p Place) location() location {
	name := strings.ReplaceAll(p.Path, `\`, "/")
	if hasDrive(name) {
		name = name[2:]
	}
	relative := url.URL{Path: cmp.Or(path.Clean("/" + name)[1:], noPlace)}
	var l location
	l.Physical.Artifact.URI = strings.ReplaceAll(relative.EscapedPath(), ":", "%3A")
	l.Physical.Region.Line = position(max(p.Line, 1))
	return l
}

// plain keeps text from being taken for a link, which SARIF has even in plain text.
func plain(text string) message {
	text = escape.Terminal(text)
	if strings.Contains(text, "](") {
		text = strings.NewReplacer(`\`, `\\`, "[", `\[`, "]", `\]`).Replace(text)
	}
	return message{Text: text}
}
