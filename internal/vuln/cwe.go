package vuln

import (
	"fmt"
	"strconv"
	"strings"
)

// A CWE is the number of an entry in the Common Weakness Enumeration.
type CWE uint32

// ParseCWE reads "CWE-78", "cwe 78" or "78". It reports false for anything
// else, such as NVD's placeholder "NVD-CWE-noinfo".
func ParseCWE(s string) (CWE, bool) {
	s = strings.TrimSpace(s)
	if len(s) > 3 && strings.EqualFold(s[:3], "cwe") {
		s = strings.TrimLeft(s[3:], "-_: ")
	}
	n, err := strconv.ParseUint(s, 10, 32)
	return CWE(n), err == nil && n > 0
}

func (c CWE) String() string { return "CWE-" + strconv.FormatUint(uint64(c), 10) }

// MarshalText implements [encoding.TextMarshaler].
func (c CWE) MarshalText() ([]byte, error) { return []byte(c.String()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (c *CWE) UnmarshalText(text []byte) error {
	parsed, ok := ParseCWE(string(text))
	if !ok {
		return fmt.Errorf("%q is not a weakness id such as CWE-78", text)
	}
	*c = parsed
	return nil
}

// JoinCWEs lists weaknesses for a person to read.
func JoinCWEs(cwes []CWE) string {
	names := make([]string, len(cwes))
	for i, cwe := range cwes {
		names[i] = cwe.String()
	}
	return strings.Join(names, ", ")
}
