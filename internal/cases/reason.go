package cases

// A Reason is one piece of evidence for a verdict or a suggestion.
type Reason struct {
	// Rule names what produced the reason, such as "keyword" or a shape.
	Rule string `json:"rule"`
	// Text says it in one line, for a person.
	Text string `json:"text"`
	// Quote is the passage that the reason rests on, word for word.
	Quote string `json:"quote,omitempty"`
	// Matches holds the words that the rule matched, as the passage spells
	// them, so that they can be highlighted.
	Matches []string `json:"matches,omitempty"`
}

// String gives the reason and its quotation on one line.
func (r Reason) String() string {
	if r.Quote == "" {
		return r.Text
	}
	return r.Text + `: "` + r.Quote + `"`
}

// Lines gives each reason as its String.
func Lines(reasons []Reason) []string {
	lines := make([]string, len(reasons))
	for i, reason := range reasons {
		lines[i] = reason.String()
	}
	return lines
}
