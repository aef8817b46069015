package scope

import (
	"fmt"
	"strings"

	"docket/internal/yamlfile"
)

// Describe gives a profile, built in or from a file, in the words of its own
// descriptions and without its patterns.
func Describe(nameOrPath string) (_ string, err error) {
	source, builtin := Source(nameOrPath)
	if !builtin {
		if source, err = yamlfile.ReadFile(nameOrPath); err != nil {
			return "", err
		}
	}
	var profile struct {
		Description string
		In, Out     []struct{ Name, Description string }
	}
	if err := yamlfile.DecodeLoose(nameOrPath, source, &profile); err != nil {
		return "", err
	}
	var b strings.Builder
	fmt.Fprintln(&b, profile.Description)
	for _, shape := range profile.In {
		fmt.Fprintf(&b, "In scope: %s (%s)\n", shape.Name, shape.Description)
	}
	for _, shape := range profile.Out {
		fmt.Fprintf(&b, "Out of scope: %s (%s)\n", shape.Name, shape.Description)
	}
	return b.String(), nil
}
