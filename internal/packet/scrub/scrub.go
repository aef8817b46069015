// Package scrub takes out of a packet's text what its readers should not get:
// secrets, personal data, internal hosts and weaponised payloads.
//
// It knows shapes, and the words that it is given. A name or a payload with no
// known shape stays unless it is listed.
package scrub

import (
	"regexp"
	"slices"
	"strings"

	"docket/internal/config"
	"docket/internal/redact"
)

// A Marker stands where something was taken out.
type Marker string

// The markers.
const (
	Secret  Marker = "<REDACTED_SECRET>"
	PII     Marker = "<REDACTED_PII>"
	Host    Marker = "<REDACTED_INTERNAL_HOST>"
	Payload Marker = "<REDACTED_PAYLOAD>"
)

// Markers lists them all.
func Markers() []Marker { return []Marker{Secret, PII, Host, Payload} }

// Counts says how often each marker was put in.
type Counts map[Marker]int

// A Scrubber is safe for concurrent use.
type Scrubber struct {
	// Words that people listed go before the shapes, which could cut them in two.
	listed []rule
}

// New returns a scrubber that also takes out the listed words, in any letter case.
func New(lists config.Redact) *Scrubber {
	s := &Scrubber{}
	s.list(Payload, lists.Payloads)
	s.list(Host, lists.Hosts)
	s.list(PII, lists.Names)
	return s
}

func (s *Scrubber) list(marker Marker, words []string) {
	var patterns []string
	for _, word := range slices.SortedFunc(slices.Values(words), func(a, b string) int { return len(b) - len(a) }) {
		if word = strings.TrimSpace(word); word != "" {
			patterns = append(patterns, edge(word[0])+regexp.QuoteMeta(word)+edge(word[len(word)-1]))
		}
	}
	if len(patterns) > 0 {
		s.listed = append(s.listed, rule{marker: marker, pattern: regexp.MustCompile("(?i)(" + strings.Join(patterns, "|") + ")")})
	}
}

// edge keeps a listed word from matching inside a longer one.
func edge(c byte) string {
	if isWord(c) {
		return `\b`
	}
	return ""
}

// Text returns text with markers in place, and counts them.
func (s *Scrubber) Text(text string, counts Counts) string { return s.scrub(text, false, counts) }

// Code is Text for source code, in which "config.local" is no host.
func (s *Scrubber) Code(text string, counts Counts) string { return s.scrub(text, true, counts) }

func (s *Scrubber) scrub(text string, code bool, counts Counts) string {
	if text == "" {
		return ""
	}
	text = redact.Secrets(text)
	for i := range s.listed {
		text = s.listed[i].replace(text, counts)
	}
	text = replaceShapes(text, counts)
	return replaceHosts(text, code, counts)
}
