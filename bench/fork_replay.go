package main

import (
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"io"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/filetree"
	"docket/internal/fork"
	"docket/internal/gitstore"
	"docket/internal/patch"
	"docket/internal/symbols"
)

func forkReplayCommand() *cobra.Command {
	var r replay
	cmd := &cobra.Command{
		Use:   "fork-replay LABELS CLONES",
		Short: "Look for real fixes in disguised copies of the code before and after them",
		Long: `Each labelled fix is looked for, with no help from history, in five copies of
the folders that it changed: from a year before it, from just before and just
after it, from two years after it, and without the files that it changed. Each
copy is tried as it is, and moved, renamed and reformatted.`,
		Args: cobra.ExactArgs(2),
		RunE: func(cmd *cobra.Command, args []string) error {
			r.out, r.counts = cmd.OutOrStdout(), confusion{}
			projects, err := readProjects(args[0])
			if err != nil {
				return err
			}
			for i, p := range projects {
				if (i%3 == 1) != r.heldOut {
					continue
				}
				if err := r.project(cmd.Context(), p, filepath.Join(args[1], strings.ReplaceAll(p.name, "/", "+"))); err != nil {
					return fmt.Errorf("%s: %w", p.name, err)
				}
			}
			return r.counts.print(r.out)
		},
	}
	cmd.Flags().BoolVar(&r.heldOut, "held-out", false, "use the third of the repositories that was not tuned on")
	cmd.Flags().BoolVar(&r.misses, "misses", false, "list the wrong answers")
	cmd.Flags().IntVar(&r.most, "fixes", 12, "replay at most `N` fixes of each repository")
	return cmd
}

// A trial is a kind of test case, with its right answer.
type trial struct {
	name string
	want fork.Status
}

// A confusion counts the answers to each kind of trial.
type confusion map[trial]map[fork.Status]int

// add reports whether the answer is right about "missing".
func (c confusion) add(t trial, got fork.Status) bool {
	if c[t] == nil {
		c[t] = map[fork.Status]int{}
	}
	c[t][got]++
	return (got == fork.Missing) == (t.want == fork.Missing)
}

func (c confusion) print(w io.Writer) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, "case\twant\tmissing\tunsure\tpresent\tnot-applicable")
	var right, said, were int
	for _, t := range slices.SortedFunc(maps.Keys(c), func(a, b trial) int { return strings.Compare(a.name+string(a.want), b.name+string(b.want)) }) {
		fmt.Fprintf(table, "%s\t%s", t.name, t.want)
		for _, status := range fork.Statuses() {
			fmt.Fprintf(table, "\t%d", c[t][status])
			if t.want == fork.Missing {
				were += c[t][status]
			}
		}
		fmt.Fprintln(table)
		if said += c[t][fork.Missing]; t.want == fork.Missing {
			right += c[t][fork.Missing]
		}
	}
	fmt.Fprintf(table, "missing: precision %d/%d = %.3f, recall %d/%d = %.3f\n",
		right, said, float64(right)/float64(max(1, said)), right, were, float64(right)/float64(max(1, were)))
	return table.Flush()
}

type replay struct {
	heldOut, misses bool
	most            int
	counts          confusion
	out             io.Writer
}

const year = 365 * 24 * time.Hour

func (r *replay) project(ctx context.Context, p *project, dir string) error {
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return err
	}
	defer repo.Close()
	head, err := repo.Resolve(ctx, p.head)
	if err != nil {
		return err
	}
	ids := slices.Sorted(maps.Keys(p.silent))
	for _, sha := range ids[:min(len(ids), r.most)] {
		id, err := repo.Resolve(ctx, sha)
		if err == nil {
			err = r.fix(ctx, p.name, repo, id, head)
		}
		if err != nil && !gitstore.Skippable(err) {
			return err
		}
	}
	return nil
}

func (r *replay) fix(ctx context.Context, name string, repo *gitstore.Repo, id, head gitstore.ID) error {
	reader := repo.NewReader()
	commit, err := reader.Commit(id)
	if err != nil || len(commit.Parents) == 0 {
		return err
	}
	files, err := fork.ReadFix(ctx, repo, commit, nil)
	files = slices.DeleteFunc(files, func(f fork.File) bool { return symbols.LanguageOf(f.Path) == symbols.Unknown })
	if err != nil || len(files) == 0 {
		return err
	}
	earlier, err := asOf(reader, commit.Parents[0], commit.Committer.When.Add(-year))
	if err != nil {
		return err
	}
	later, err := asOf(reader, head, commit.Committer.When.Add(2*year))
	if err != nil {
		return err
	}
	if descends, err := repo.IsAncestor(ctx, id, later); err != nil || !descends {
		later = head
	}
	for t, at := range map[trial]gitstore.ID{
		{"1 long before", fork.Missing}: earlier, {"2 before", fork.Missing}: commit.Parents[0],
		{"3 after", fork.Present}: id, {"4 long after", fork.Present}: later, {"5 lacking", fork.NotApplicable}: commit.Parents[0],
	} {
		tree, err := neighbours(ctx, repo, at, files, t.want != fork.NotApplicable)
		if err != nil {
			return err
		}
		if at == earlier && at != commit.Parents[0] && !holdsOldLines(tree, files) {
			continue // the flaw may be younger than this copy
		}
		for suffix, contents := range map[string]map[string][]byte{"": tree, ", disguised": disguise(tree)} {
			match, err := fork.NewMatcher(filetree.FromMap(contents), nil).Match(ctx, files)
			if err != nil {
				return err
			}
			if !r.counts.add(trial{t.name + suffix, t.want}, match.Status) && r.misses {
				fmt.Fprintf(r.out, "%s%s: %s %s %s: %s\n", t.name, suffix, name, id.Short(), match.Status, strings.Join(match.Reasons, "; "))
			}
		}
	}
	return nil
}

// asOf follows first parents back to a time.
func asOf(reader *gitstore.Reader, id gitstore.ID, when time.Time) (gitstore.ID, error) {
	for {
		commit, err := reader.Commit(id)
		if err != nil || len(commit.Parents) == 0 || !commit.Committer.When.After(when) {
			return id, err
		}
		id = commit.Parents[0]
	}
}

const maxNeighbours = 40

// neighbours returns some of the source files that share a folder with those of a
// fix, and the files of the same names wherever they are.
func neighbours(ctx context.Context, repo *gitstore.Repo, at gitstore.ID, fix []fork.File, withOwn bool) (map[string][]byte, error) {
	tree, err := filetree.At(ctx, repo, at)
	if err != nil {
		return nil, err
	}
	contents, others := map[string][]byte{}, 0
	for _, file := range tree.Files() {
		own := slices.ContainsFunc(fix, func(f fork.File) bool {
			return path.Base(f.Path) == path.Base(file.Path) || f.OldPath == file.Path
		})
		near := slices.ContainsFunc(fix, func(f fork.File) bool { return path.Dir(f.Path) == path.Dir(file.Path) })
		if own && !withOwn || !own && (!near || others == maxNeighbours) ||
			symbols.LanguageOf(file.Path) == symbols.Unknown || symbols.RoleOf(file.Path) == symbols.Test {
			continue
		}
		if contents[file.Path], err = tree.ReadFile(file.Path); err != nil {
			return nil, err
		}
		if !own {
			others++
		}
	}
	return contents, nil
}

// holdsOldLines reports whether a tree has the lines around most of a fix's edits.
// The lines need not be together, or in order.
func holdsOldLines(tree map[string][]byte, fix []fork.File) bool {
	var held, all int
	for _, f := range fix {
		for _, hunk := range patch.Hunks(f.Before, patch.Diff(f.Before, f.After), 2) {
			lines := slices.Collect(bytes.Lines(f.Before[hunk.Old.Start:hunk.Old.End]))
			if all++; !slices.ContainsFunc(lines, func(line []byte) bool { return !bytes.Contains(tree[f.Path], bytes.TrimSpace(line)) }) {
				held++
			}
		}
	}
	return 2*held > all
}

// keywords are the longer words that no fork can rename.
const keywords = " assert async await break case catch char class const continue default defer define double elif else elsif endif enum " +
	"except extends false final finally float from func function ifdef ifndef impl import include interface long match " +
	"module None null NULL package private protected public raise range require rescue return self Self short sizeof static " +
	"string struct super switch this throw throws true True False type typeof unless unsigned void when while with yield "

// disguise moves and renames every file, and within it renames half of the names,
// drops the comments and lays the code out anew.
func disguise(tree map[string][]byte) map[string][]byte {
	out := map[string][]byte{}
	for name, content := range tree {
		var text []byte
		lang, line := symbols.LanguageOf(name), int32(0)
		for _, token := range symbols.Tokens(lang, content) {
			if token.Line != line && (!lang.NeedsSemicolons() || token.Line%3 == 0) {
				text = append(text, '\r', '\n', '\t')
			}
			line = token.Line
			text = append(text, token.Text...)
			if sum := crc32.ChecksumIEEE(token.Text); token.Kind == symbols.Word && len(token.Text) > 3 && sum%2 == 0 &&
				!strings.Contains(keywords, " "+string(token.Text)+" ") {
				text = fmt.Appendf(text[:len(text)-len(token.Text)], "n%x", sum)
			}
			text = append(text, ' ')
		}
		out[fmt.Sprintf("core/m%x%s", crc32.ChecksumIEEE([]byte(name)), path.Ext(name))] = text
	}
	return out
}
