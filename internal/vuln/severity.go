package vuln

import (
	"fmt"
	"strings"

	"docket/internal/textfile"
)

// A Severity is a qualitative rating. A greater one is worse.
type Severity uint8

// The severities, from unrated to worst.
const (
	Unknown Severity = iota
	None
	Low
	Medium
	High
	Critical
)

func (s Severity) String() string {
	return [...]string{"unknown", "none", "low", "medium", "high", "critical"}[s]
}

// ParseSeverity reads a rating in any letter case, with the synonyms that
// advisory databases use.
func ParseSeverity(word string) (Severity, bool) {
	switch textfile.Keyword(word) {
	case "unknown":
		return Unknown, true
	case "none", "info", "informational":
		return None, true
	case "low", "negligible":
		return Low, true
	case "medium", "moderate":
		return Medium, true
	case "high", "important":
		return High, true
	case "critical":
		return Critical, true
	}
	return Unknown, false
}

// MarshalText implements [encoding.TextMarshaler].
func (s Severity) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Severity) UnmarshalText(text []byte) error {
	parsed, ok := ParseSeverity(string(text))
	if !ok {
		return fmt.Errorf("unknown severity %q: use critical, high, medium, low, none or unknown", text)
	}
	*s = parsed
	return nil
}

// Severity rates the score on its own version's scale. CVSS 2 has neither
// "none" nor "critical".
func (c CVSS) Severity() Severity {
	v2 := strings.HasPrefix(c.Version, "2")
	switch {
	case c.Version == "":
		return Unknown
	case c.Score >= 9 && !v2:
		return Critical
	case c.Score >= 7:
		return High
	case c.Score >= 4:
		return Medium
	case c.Score > 0 || v2:
		return Low
	}
	return None
}

// Worsens reports whether a rating is bad news after an earlier one. A first rating
// is that only if it is high.
func (s Severity) Worsens(before Severity) bool {
	return s > before && (before != Unknown || s >= High)
}
