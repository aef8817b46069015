package web

import (
	"fmt"
	"html/template"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/dustin/go-humanize"
	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/vuln"
)

const day = 24 * time.Hour

// functions are those that templates may call. None returns HTML, so all that
// they return is escaped.
func functions() template.FuncMap {
	return template.FuncMap{
		"number":      number,
		"plural":      func(n int, noun string) string { return english.Plural(n, noun, "") },
		"percent":     percent,
		"date":        func(t time.Time) string { return t.UTC().Format(time.DateOnly) },
		"stamp":       cases.FormatTime,
		"relative":    relative,
		"span":        span,
		"sentence":    sentence,
		"words":       words,
		"kind":        kindName,
		"whole":       func(x float64) int { return int(x) },
		"cut":         func(limit int, text string) string { return escape.Truncate(text, limit) },
		"join":        strings.Join,
		"initial":     initial,
		"isLink":      isLink,
		"handle":      handleOf,
		"ruling":      ruling,
		"marked":      marked,
		"blocks":      blocks,
		"code":        code,
		"diff":        diff,
		"search":      func(text string) string { return listing{Search: text, State: "all"}.URL() },
		"caseNamed":   func(name string) string { return "/cases/" + url.PathEscape(name) },
		"weakness":    func(cwe vuln.CWE) string { return listing{Search: "cwe:" + strconv.Itoa(int(cwe)), State: "all"}.URL() },
		"grounds":     cases.Grounds,
		"choices":     choices,
		"effectsFor":  framed[[]*cases.Effect],
		"timelineFor": framed[timeline],
		"sheetFor":    framed[sheet],
	}
}

// framed hands a part its data together with the frame.
func framed[T any](f *frame, data T) page[T] { return page[T]{f, data} }

func number(n int) string { return humanize.Comma(int64(n)) }

func percent(fraction float64) string {
	return strings.TrimSuffix(fmt.Sprintf("%.1f", 100*fraction), ".0") + "%"
}

// span gives a duration in its largest useful unit.
func span(d time.Duration) string {
	switch d = d.Abs(); {
	case d < time.Minute:
		return "under a minute"
	case d < time.Hour:
		return fmt.Sprintf("%d min", d/time.Minute)
	case d < 2*day:
		return english.Plural(int(d.Round(time.Hour)/time.Hour), "hour", "")
	}
	return english.Plural(int(d.Round(day)/day), "day", "")
}

func relative(now, t time.Time) string {
	switch d := now.Sub(t); {
	case d.Abs() < time.Minute:
		return "just now"
	case d > 0:
		return span(d) + " ago"
	default:
		return "in " + span(d)
	}
}

// sentence starts a message with a capital, as pages do and errors do not. It
// leaves alone a first word that is a name or a path.
func sentence(text string) string {
	first, _, _ := strings.Cut(text, " ")
	if first == "docket" || strings.ContainsAny(strings.TrimRight(first, ".:,"), "./_(0123456789") {
		return text
	}
	return initial(text) + text[len(firstRune(text)):]
}

func kindName(kind cases.Kind) string {
	if kind == cases.KindCVE || kind == cases.KindPR {
		return strings.ToUpper(kind.Label())
	}
	return sentence(kind.Label())
}

// words reads out a name such as FIRST_TIMER or request_changes.
func words(name string) string { return strings.ToLower(strings.ReplaceAll(name, "_", " ")) }

func initial(text string) string { return strings.Map(unicode.ToUpper, firstRune(text)) }

func firstRune(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}

// isLink reports whether outside text is an address that a page may link to.
func isLink(text string) bool {
	u, err := url.Parse(text)
	return err == nil && (u.Scheme == "https" || u.Scheme == "http") && u.Host != ""
}

// ruling words a disposition for reading.
func ruling(d cases.Disposition) string {
	for _, c := range choices() {
		switch {
		case c.Outcome != d.Outcome:
		case !d.Until.IsZero():
			return c.Done + " until " + d.Until.Format(time.DateOnly)
		case d.Outcome == cases.Duplicate:
			return c.Done + " of " + d.Clause
		case d.Clause != "":
			return c.Done + ": " + d.Clause
		default:
			return c.Done
		}
	}
	return d.String()
}
