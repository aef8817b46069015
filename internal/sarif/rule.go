package sarif

import (
	"cmp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"docket/internal/textfile"
	"docket/internal/vuln"
)

type indexedComponent struct {
	*component
	byID map[string]*rule
}

func indexComponent(c *component) *indexedComponent {
	indexed := &indexedComponent{c, make(map[string]*rule, len(c.Rules))}
	for i := range slices.Backward(c.Rules) {
		indexed.byID[c.Rules[i].ID] = &c.Rules[i]
	}
	return indexed
}

// findRule trusts an index that agrees with the id, then the id in any
// component, and only then the index alone. The rule is nil if none fits.
func (r *resolver) findRule(ref reference) (*rule, *indexedComponent) {
	named := r.findComponent(ref)
	indexed := at(named.Rules, ref.Index)
	if ref.ID == "" || indexed != nil && indexed.ID == ref.ID {
		return indexed, named
	}
	// "CA5350/md5" is a case of the rule CA5350.
	parent, _, _ := strings.Cut(ref.ID, "/")
	for _, id := range []string{ref.ID, parent} {
		if rule := named.byID[id]; rule != nil {
			return rule, named
		}
		for _, c := range r.components {
			if rule := c.byID[id]; rule != nil {
				return rule, c
			}
		}
	}
	return indexed, named
}

func (r *resolver) findComponent(ref reference) *indexedComponent {
	want := ref.Component
	if c := at(r.components[1:], want.Index); c != nil {
		return *c
	}
	for _, c := range r.components {
		if want.GUID != "" && strings.EqualFold(want.GUID, c.GUID) || want.GUID == "" && want.Name != "" && want.Name == c.Name {
			return c
		}
	}
	return r.components[0]
}

// effectiveLevel returns the first of the levels that is one.
func effectiveLevel(levels ...Level) Level {
	for _, level := range levels {
		if level = Level(textfile.Keyword(string(level))); slices.Contains([]Level{Error, Warning, Note, None}, level) {
			return level
		}
	}
	return Warning
}

// securitySeverity reads a number, a number in a string, or a word.
func securitySeverity(p properties) vuln.Severity {
	text := strings.Trim(string(p.Severity), `" `)
	if score, err := strconv.ParseFloat(text, 64); err == nil && score > 0 {
		return vuln.CVSS{Version: "3.1", Score: score}.Severity()
	}
	if severity, _ := vuln.ParseSeverity(text); severity >= vuln.Low {
		return severity
	}
	return vuln.Unknown
}

func levelSeverity(kind string, level Level) vuln.Severity {
	switch {
	case kind == "review" || kind == "open" || level == Warning:
		return vuln.Medium
	case level == Error:
		return vuln.High
	}
	return vuln.Low
}

func messageText(m message, rule *rule, owner *indexedComponent) string {
	if m.Text != "" && len(m.Arguments) == 0 {
		// Scanners quote code here, and do not double its braces.
		return m.Text
	}
	return fill(cmp.Or(m.Text, rule.Messages[m.ID].Text, owner.Messages[m.ID].Text, m.Markdown, m.ID), m.Arguments)
}

// maxMessage stops a template from multiplying its arguments without end.
const maxMessage = 64 << 10

// fill replaces {0} with its argument, and doubled braces with single ones.
func fill(template string, arguments []scalar) string {
	pairs := []string{"{{", "{", "}}", "}"}
	size := 0
	for i, argument := range arguments[:min(len(arguments), 100)] {
		placeholder := "{" + strconv.Itoa(i) + "}"
		if size += strings.Count(template, placeholder) * len(argument); size <= maxMessage {
			pairs = append(pairs, placeholder, string(argument))
		}
	}
	return strings.NewReplacer(pairs...).Replace(template)
}

// weaknesses gathers CWEs from tags, the cwe property, taxa and relationships.
func weaknesses(raw *result, rule *rule) []vuln.CWE {
	var cwes []vuln.CWE
	add := func(text string) {
		if cwe, ok := vuln.ParseCWE(text); ok && !slices.Contains(cwes, cwe) && len(cwes) < maxWeaknesses {
			cwes = append(cwes, cwe)
		}
	}
	addTaxon := func(taxon reference) {
		if strings.EqualFold(taxon.Component.Name, "cwe") || strings.HasPrefix(strings.ToLower(taxon.ID), "cwe") {
			add(taxon.ID)
		}
	}
	for _, p := range []properties{raw.Properties, rule.Properties} {
		for _, tag := range p.Tags {
			if tag = strings.TrimPrefix(strings.ToLower(tag), "external/cwe/"); strings.HasPrefix(tag, "cwe") {
				id, _, _ := strings.Cut(tag, ":")
				add(id)
			}
		}
		for word := range strings.FieldsFuncSeq(string(p.CWE), func(r rune) bool { return !unicode.IsDigit(r) }) {
			add(word)
		}
	}
	for _, taxon := range raw.Taxa {
		addTaxon(taxon)
	}
	for _, relationship := range rule.Relationships {
		addTaxon(relationship.Target)
	}
	return cwes
}

const maxWeaknesses = 16
