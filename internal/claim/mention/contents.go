package mention

import (
	"slices"
	"strings"
)

// AttachedFile starts the paragraph that stands for an attachment in a report's text.
const AttachedFile = "Attached file "

// HasReproducer reports whether the text has something to run, steps to follow or
// an attachment.
func (r *Reading) HasReproducer() bool {
	return r.hasProgram || slices.ContainsFunc(r.passages, isReproducer)
}

// HasImpact reports whether the text says what an attacker gains.
func (r *Reading) HasImpact() bool { return slices.ContainsFunc(r.passages, isImpact) }

func isImpact(p passage) bool {
	const labelLength = 20
	text := p.text()
	labelled := isAboutImpact(p.heading) || isAboutImpact(text[:min(len(text), labelLength)])
	return !p.code && (labelled && saysSomething(p) || expressions().impact.MatchString(text))
}

func isAboutImpact(label string) bool { return strings.Contains(strings.ToLower(label), "impact") }

// saysSomething tells a passage from a heading, and from a template's blank.
func saysSomething(p passage) bool {
	const fewest = 4
	text := strings.TrimLeft(p.text(), "0123456789.-* ")
	return !strings.HasSuffix(p.heading, p.text()) && len(strings.Fields(text)) >= fewest && !strings.HasPrefix(text, "[add") && !strings.HasPrefix(text, "<!--")
}

// isReproducer reports whether a passage is code or steps that are given as the
// way to see the flaw.
func isReproducer(p passage) bool {
	re := expressions()
	switch {
	case p.code:
		return re.steps.MatchString(p.heading) || re.steps.MatchString(p.lead)
	case strings.HasPrefix(p.lines[0], AttachedFile):
		return true
	case !saysSomething(p):
		return false
	case re.steps.MatchString(p.heading):
		return !strings.HasPrefix(strings.ToLower(p.lines[0]), "no") && !strings.Contains(p.text(), "on request")
	}
	return slices.ContainsFunc(p.lines, re.listItem.MatchString) && (re.steps.MatchString(p.lead) || re.steps.MatchString(p.lines[0]))
}

// SpeaksOfReproducing reports whether a text has a word such as "script" or "example".
func SpeaksOfReproducing(text string) bool { return expressions().reproduction.MatchString(text) }
