package render

import (
	"bufio"
	"cmp"
	"errors"
	"strings"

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
	for _, caution := range e.Cautions {
		header += "# Caution: " + caution + "\n"
	}
	return header + "\n" + diff, nil
}

// writePatches writes all patches as one, worst finding first.
func writePatches(w *bufio.Writer, p *packet.Packet) error {
	for _, e := range p.Entries {
		if e.Finding.Patch.Diff == "" {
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
