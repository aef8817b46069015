package history

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"docket/internal/history/inputs"
	"docket/internal/history/shown"
	"docket/internal/lineage"
	"docket/internal/rank"
)

const (
	// openingFixes is the most fixes that history.md opens with.
	openingFixes = 15
	// maxPlaces is the most files, and the most functions, that a [Fix] lists.
	maxPlaces = 20
)

// A Fix is a commit with its place in the ranking of security fixes.
type Fix struct {
	lineage.CommitRef
	Score      float64            `json:"score"`
	Class      rank.Class         `json:"class"`
	Reasons    []string           `json:"reasons"`
	Advisories []rank.AdvisoryTie `json:"advisories,omitempty"`
	Merge      bool               `json:"merge,omitzero"`
	Files      []string           `json:"files"`
	Functions  []string           `json:"functions"`
}

// FixOf explains a scored commit.
func FixOf(c *rank.Commit) Fix {
	reasons, files, functions := c.Reasons(), c.Paths(), c.Functions()
	for i, reason := range reasons {
		reasons[i] = shown.URLs(reason)
	}
	return Fix{
		CommitRef: refOf(c.Commit), Score: math.Round(c.Score*1000) / 1000, Class: c.Class(), Reasons: reasons, Advisories: c.Ties,
		Merge: c.IsMerge(), Files: files[:min(len(files), maxPlaces)], Functions: functions[:min(len(functions), maxPlaces)],
	}
}

// A Ranking is every commit of a history, likeliest security fix first.
type Ranking struct {
	Commits []*rank.Commit
	// Untied are the ids in Options.Vulns that no commit was found for.
	Untied []string
	// Problems says, a line each, where the ranking is less than was asked for.
	Problems []string
	// Failed is set if one of Options.Vulns could not be read.
	Failed bool
}

// Rank ranks the ancestry of the pin, and writes nothing. Without Paths it reads
// all source code and keeps every commit; with them, only the commits that
// changed them. It fails as [Collect] does.
func Rank(ctx context.Context, opts Options) (*Ranking, error) {
	c, err := newCollector(ctx, opts)
	if err != nil {
		return nil, err
	}
	defer c.target.Close()
	commits, err := c.score(ctx)
	if err != nil {
		return nil, blameRepository(err)
	}
	r := &Ranking{}
	named := slices.DeleteFunc(c.inputs(ctx, nil), func(in inputs.Input) bool { return in.Origin != inputs.Named })
	for _, in := range named {
		advisories := advisoriesIn(ctx, in)
		switch {
		case in.Failed:
			r.Failed, r.Problems = true, append(r.Problems, shown.Text(in.Source)+": "+shown.Text(in.Status))
		case len(advisories) == 0:
			r.Problems = append(r.Problems, shown.Text(in.Source)+": no advisory id found: "+shown.Text(in.Status))
		}
		r.Untied = append(r.Untied, rank.Tie(commits, advisories, c.target.Repo.Remotes())...)
	}
	rank.Tie(commits, c.Known, c.target.Repo.Remotes())
	r.Untied = stillUntied(r.Untied, commits)
	if len(c.Paths) > 0 {
		commits = slices.DeleteFunc(commits, func(c *rank.Commit) bool { return len(c.Files) == 0 })
	}
	r.Commits = rank.Ranked(commits)
	r.Problems = append(r.Problems, c.gaps(commits)...)
	return r, ctx.Err()
}

func (c *collector) score(ctx context.Context) ([]*rank.Commit, error) {
	opts := rank.Options{Guards: c.guards, Workers: c.Workers}
	if len(c.Paths) > 0 {
		opts.Scope, opts.KeepGenerated = c.target.Scope, true
	}
	return rank.MineFrom(ctx, c.target.Repo, c.target.Repo.Ancestry(ctx, c.target.Pin.ID), opts)
}

// stillUntied drops the ids that another source has tied.
func stillUntied(ids []string, commits []*rank.Commit) []string {
	tied := map[string]bool{}
	for _, c := range commits {
		for _, tie := range c.Ties {
			tied[tie.Advisory] = true
		}
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool { return tied[id] })
}

// gaps says what the repository kept from a ranking.
func (c *collector) gaps(commits []*rank.Commit) (problems []string) {
	if c.target.Repo.Shallow() {
		problems = append(problems, "this is a shallow clone, so older fixes are not ranked: git fetch --unshallow gets the rest")
	}
	if len(commits) == 0 {
		problems = append(problems, "no commit touches "+shown.Text(c.target.Scope.String()))
	}
	incomplete := 0
	for _, commit := range commits {
		incomplete += min(1, len(commit.Unread))
	}
	if incomplete > 0 {
		problems = append(problems, fmt.Sprintf("objects that could not be read were left out; commits ranked without them: %d", incomplete))
	}
	return problems
}

// likelyFixes ties the report's advisories to its commits, and lists the best.
func (c *collector) likelyFixes(ctx context.Context, r *Report) []Fix {
	commits, advisories := r.Scored(), slices.Clone(c.Known)
	for _, in := range r.Inputs {
		if in.Origin == inputs.Named {
			advisories = append(advisories, advisoriesIn(ctx, in)...)
		}
	}
	rank.Tie(commits, advisories, c.target.Repo.Remotes())
	likely := rank.Likely(commits)
	fixes := make([]Fix, len(likely))
	for i, commit := range likely {
		fixes[i] = FixOf(commit)
	}
	return fixes
}

// Scored returns the report's commits as the ranking sees them, newest first.
func (r *Report) Scored() []*rank.Commit {
	commits := make([]*rank.Commit, len(r.Commits))
	for i, commit := range r.Commits {
		commits[i] = commit.Scored
	}
	return commits
}

func (r *Report) fixRows(b *block) {
	if len(r.Fixes) == 0 {
		b.notFound(fmt.Sprintf("no commit in the target paths scores %d or more", rank.LikelyScore))
	}
	count := min(len(r.Fixes), openingFixes, b.cap)
	for _, fix := range r.Fixes[:count] {
		b.printf("%3.0f %s  [%s]", math.Floor(fix.Score), commitLine(fix.CommitRef), fix.Class)
		b.printf("    %s", shown.Text(strings.Join(fix.Reasons, "; ")))
	}
	if more := len(r.Fixes) - count; more > 0 {
		b.printf("TRUNCATED (+%d more rows; %s has them all)", more, JSONFile)
	}
}
