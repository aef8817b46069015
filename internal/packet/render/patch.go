package render

import (
	"bufio"
	"cmp"
	"errors"
	"strings"
	"unicode"

	"github.com/bluekeyes/go-gitdiff/gitdiff"

	"docket/internal/escape"
	"docket/internal/packet"
)

// patchOf returns an entry's diff as a file that git applies, or why there is none.
// The diff keeps its bytes: escaping them would change the patch.
func patchOf(e *packet.Entry) (string, error) {
	f := e.Finding
	if e.DiffAltered {
		return "", errors.New("redaction altered its diff")
	}
	diff := f.Patch.Diff
	if strings.ContainsFunc(diff, func(r rune) bool { return unicode.IsControl(r) && !unicode.IsSpace(r) }) {
		return "", errors.New("its diff holds control characters")
	}
	if !strings.HasSuffix(diff, "\n") {
		diff += "\n"
	}
	if files, _, err := gitdiff.Parse(strings.NewReader(diff)); err != nil {
		return "", errors.New("its diff is malformed")
	} else if len(files) == 0 {
		return "", errors.New("its patch is advice, not a diff")
	}
	header := "# " + e.ShortID + ": " + escape.Line(f.Title) + "\n# State: " + string(e.State) +
		"\n# Apply against: " + escape.Line(cmp.Or(f.Patch.Base, notRecorded)) + "\n"
	if len(e.Cautions) > 0 {
		header += "# Caution: " + strings.Join(e.Cautions, " ") + "\n"
	}
	return header + "\n" + diff, nil
}

// writePatches writes all patches as one, worst finding first.
func writePatches(w *bufio.Writer, p *packet.Packet) error {
	for _, e := range p.Entries {
		if e.Patch.Diff == "" {
			continue
		}
		if patch, err := patchOf(e); err != nil {
			put(w, "# ", e.ShortID, " is left out: ", err.Error(), "\n")
		} else {
			put(w, patch)
		}
	}
	return nil
}
