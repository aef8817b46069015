package history

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"docket/internal/escape"
	"docket/internal/gitstore"
	"docket/internal/history/shown"
	"docket/internal/lineage"
	"docket/internal/patch"
)

// Limits on the saved diffs.
const (
	maxDiffs         = 20 // for the target, and again for its parent
	maxMessageLines  = 20
	maxDiffLines     = 400
	maxDiffLineRunes = 2000
)

const showCommand = "GIT_NO_LAZY_FETCH=1 git --no-pager -c core.fsmonitor=false -c log.showSignature=false show --no-textconv --no-ext-diff"

// saveDiffs returns the diffs behind the first rows of some lists, which take turns.
func saveDiffs(source *lineage.Source, side string, lists ...[]GuardRow) ([]Diff, error) {
	var commits []*Commit
	for i, more := 0, true; more; i++ {
		more = false
		for _, rows := range lists {
			if i < len(rows) && len(commits) < maxDiffs {
				if more = true; !slices.Contains(commits, rows[i].commit) {
					commits = append(commits, rows[i].commit)
				}
			}
		}
	}
	reader := source.Repo.NewReader()
	diffs := make([]Diff, len(commits))
	for i, commit := range commits {
		content, err := describe(reader, commit, namedFiles(commit, lists))
		if err != nil {
			return nil, fmt.Errorf("save the diff of %s: %w", commit.ID.Short(), err)
		}
		diffs[i] = Diff{fmt.Sprintf("diffs/%s-%s.diff", side, commit.ID.Short()), commit.ID, content}
	}
	return diffs, nil
}

// namedFiles returns the changes to the files that a commit's rows name, in the
// order of the rows, so that a cut takes the least of them.
func namedFiles(commit *Commit, lists [][]GuardRow) []gitstore.Change {
	unnamed := make(map[string]gitstore.Change, len(commit.Changes))
	for _, change := range commit.Changes {
		unnamed[change.Path()] = change
	}
	var named []gitstore.Change
	name := func(paths ...string) {
		for _, path := range paths {
			if change, ok := unnamed[path]; ok {
				named = append(named, change)
				delete(unnamed, path)
			}
		}
	}
	for _, rows := range lists {
		for i := range rows {
			if row := &rows[i]; row.commit == commit {
				if name(row.Guard.Paths...); row.Guard.Before != nil {
					name(row.Guard.Before.Path)
				}
			}
		}
	}
	return named
}

func describe(reader *gitstore.Reader, commit *Commit, changes []gitstore.Change) (string, error) {
	var b strings.Builder
	ref := commit.Ref()
	fmt.Fprintf(&b, "commit %s\nDate: %s\nSubject: %s\n\n", ref.ID, ref.Date, shown.Text(ref.Subject))
	if body := strings.TrimSpace(shown.URLs(commit.Body())); body != "" {
		if rest := writeLines(&b, "    ", body, maxMessageLines); rest > 0 {
			fmt.Fprintf(&b, "TRUNCATED (%d more message lines; in a scratch copy, run: %s --no-patch %s)\n", rest, showCommand, ref.ID)
		}
		b.WriteByte('\n')
	}
	var diff, paths strings.Builder
	for _, change := range changes {
		before, beforeErr := contentOf(reader, change.Old)
		after, afterErr := contentOf(reader, change.New)
		if err := cmp.Or(beforeErr, afterErr); err != nil {
			return "", err
		}
		oldPath, newPath := shown.Whole(change.Old.Path), shown.Whole(change.New.Path)
		fmt.Fprintf(&diff, "diff --git a/%s b/%s\n%s", cmp.Or(oldPath, newPath), cmp.Or(newPath, oldPath), patch.Unified(oldPath, newPath, before, after))
		for _, path := range slices.Compact([]string{cmp.Or(oldPath, newPath), cmp.Or(newPath, oldPath)}) {
			fmt.Fprintf(&paths, " '%s'", strings.ReplaceAll(path, "'", `'\''`))
		}
	}
	if rest := writeLines(&b, "", diff.String(), maxDiffLines); rest > 0 {
		fmt.Fprintf(&b, "TRUNCATED (%d more lines; in a scratch copy, run: %s %s --%s)\n", rest, showCommand, ref.ID, &paths)
	}
	return b.String(), nil
}

func contentOf(reader *gitstore.Reader, file gitstore.Entry) ([]byte, error) {
	if !file.Mode.IsRegular() {
		return nil, nil
	}
	return reader.Text(file.ID)
}

// writeLines writes the first lines of outside text, and returns how many are left.
func writeLines(b *strings.Builder, indent, text string, limit int) (rest int) {
	for line := range strings.Lines(text) {
		if limit--; limit < 0 {
			rest++
			continue
		}
		line = strings.ReplaceAll(strings.TrimRight(line, "\r\n"), "\r", `\r`)
		b.WriteString(indent + escape.Terminal(escape.Truncate(line, maxDiffLineRunes)) + "\n")
	}
	return rest
}
