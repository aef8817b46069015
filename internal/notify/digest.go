package notify

import (
	"fmt"
	"strings"
	"text/template"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/textfile"
	"docket/internal/vuln"
	"docket/internal/yamlfile"
)

// A Digest is one notification. It is what a template is given and, as JSON, what
// a webhook receives. Its strings are plain text, each on one line but for Text.
type Digest struct {
	// Topic is "disclosures", "inbox" or "test".
	Topic string `json:"topic"`
	// Title holds counts, and no outside text.
	Title string `json:"title"`
	// Text is the whole message.
	Text    string `json:"text"`
	Items   []Item `json:"items"`
	Tracker string `json:"tracker,omitempty"`
}

// An Item is one case in a digest.
type Item struct {
	Case cases.ID   `json:"case"`
	Kind cases.Kind `json:"kind"`
	// Why is "changed", "aged", "attention", "opened" or "overdue".
	Why      string        `json:"why"`
	Repo     string        `json:"repo,omitempty"`
	Ref      string        `json:"ref,omitempty"`
	State    string        `json:"state"`
	Was      string        `json:"was,omitempty"`
	Days     int           `json:"days"`
	Severity vuln.Severity `json:"severity"`
	Action   string        `json:"action,omitempty"`

	// These may give a flaw away. A confidential case has them only for a channel
	// that is cleared for it.
	Title string `json:"title,omitempty"`
	URL   string `json:"url,omitempty"`
	Patch string `json:"patch,omitempty"`
}

// InVoice returns the digest with its text rewritten by the template in a file.
// After an error it returns the digest as it was, which is still worth sending.
func (d Digest) InVoice(path string) (Digest, error) {
	source, err := yamlfile.ReadFile(path)
	if err != nil {
		return d, fmt.Errorf("read the template: %w", err)
	}
	voice, err := template.New(path).Parse(textfile.Text(source))
	if err != nil {
		return d, err
	}
	var written bounded
	if err := voice.Execute(&written, d); err != nil {
		return d, err
	}
	text := strings.TrimSpace(escape.Terminal(string(written)))
	if text == "" {
		return d, fmt.Errorf("template: %s gives no text: {{.Text}} is the plain message", path)
	}
	d.Text = text
	return d, nil
}

// bounded refuses more than [MaxOutput] bytes, and so ends a template that would never.
type bounded []byte

func (b *bounded) Write(p []byte) (int, error) {
	if len(*b)+len(p) > MaxOutput {
		return 0, fmt.Errorf("the template's text is %w", &textfile.TooLargeError{Limit: MaxOutput})
	}
	*b = append(*b, p...)
	return len(p), nil
}

// Sample returns the digest that tries a channel or a template.
func Sample() Digest {
	const title = "docket: this is a test notification."
	return Digest{Topic: "test", Title: title, Text: title, Items: []Item{{
		Case: 1, Kind: cases.KindDisclosure, Why: "changed", Repo: "example/project", Ref: "GHSA-xxxx-xxxx-xxxx",
		State: "draft", Was: "triage", Days: 12, Severity: vuln.High, Action: "nothing: this is a test.",
	}}}
}
