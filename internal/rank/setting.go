package rank

import (
	"math"
	"slices"
	"strings"
	"time"

	"docket/internal/gitstore"
)

// A setting is what the rest of the history says about a commit.
type setting struct {
	prose int // bytes of the message's body
	// The later commits that speak of a vulnerability and point at this one.
	byChangelog, byMessage *Commit
	followUp               *Commit // any later commit that names it
	reverted               bool
	repeated               bool // another commit has its subject, as a backport does
	// fileHeat is how many times more often than usual the other changes to its
	// hottest file speak of a vulnerability.
	fileHeat        float64
	hotFile         string
	hotFunction     string // one that an announced fix changed too
	announcedNearby bool
	releasedSoon    bool
	commitsByAuthor int
	census          *census
}

// A census counts the commits in which each term occurs.
type census struct {
	commits int
	terms   [channelCount][]int
}

// rarity runs from 0 for a term that every commit of this project uses to about
// 1 for one that hardly any does. A short history says little, and gives nearly 1.
func (c *census) rarity(ch channel, t term) float64 {
	const prior, rare = 200, 5.3 // commits, and the logarithm of that
	return min(1.25, math.Log(float64(c.commits+prior)/float64(c.terms[ch][t]))/rare)
}

// announced reports whether a commit says that it fixes a vulnerability.
func (c *Commit) announced() bool {
	words := &c.evidence.words
	return alarming(words[inSubject]) || alarming(words[inBody]) || alarming(words[inChangelog])
}

// relate fills in the setting of each commit of a log.
func relate(commits []*Commit) {
	inheritMessages(commits)
	announced := make([]bool, len(commits))
	for i, c := range commits {
		announced[i] = c.announced()
	}
	count(commits)
	followMentions(commits, announced)
	measureHeat(commits, announced)
	lookAround(commits, announced)
}

// inheritMessages gives a small merge the words of the commit that it merges.
func inheritMessages(commits []*Commit) {
	byID := make(map[gitstore.ID]*Commit, len(commits))
	for _, c := range commits {
		byID[c.ID] = c
	}
	for _, c := range commits {
		if !c.IsMerge() || len(c.Files) == 0 {
			continue
		}
		if tip := byID[c.Parents[1]]; tip != nil && !tip.IsMerge() {
			own, its := &c.evidence.words, &tip.evidence.words
			own[inBody] = sortedSet(slices.Concat(own[inBody], its[inSubject], its[inBody]))
		}
	}
}

func count(commits []*Commit) {
	all := &census{commits: len(commits)}
	for ch := range all.terms {
		all.terms[ch] = make([]int, len(vocabulary().entries))
	}
	authors, subjects := map[string]int{}, make(map[string]int, len(commits))
	for _, c := range commits {
		authors[c.Author.Name]++
		subjects[c.bareSubject()]++
		for ch, terms := range c.evidence.words {
			for _, t := range terms {
				all.terms[ch][t]++
			}
		}
	}
	for _, c := range commits {
		const distinctive, branches = 20, 4 // bytes of a subject, and copies of a backport
		subject := c.bareSubject()
		c.setting.census, c.setting.commitsByAuthor = all, authors[c.Author.Name]
		c.setting.repeated = len(subject) >= distinctive && subjects[subject] > 1 && subjects[subject] <= branches && !c.IsMerge()
	}
}

func (c *Commit) firstLine() string {
	line, _, _ := strings.Cut(c.Message, "\n")
	return line
}

// bareSubject drops the tags and numbers that a backport adds.
func (c *Commit) bareSubject() string {
	subject, _, _ := strings.Cut(c.firstLine(), " (#")
	if strings.HasPrefix(subject, "[") {
		_, subject, _ = strings.Cut(subject, "] ")
	}
	return subject
}

// followMentions walks from the oldest commit, so that only earlier ones are found.
func followMentions(commits []*Commit, announced []bool) {
	const maxPerIssue = 4 // more commits than this are a project, not a fix
	named, wrote := make(map[string][]*Commit, len(commits)), map[uint64]*Commit{}
	lookUp := func(reference string) []*Commit {
		if reference[0] != '#' {
			return slices.DeleteFunc(slices.Clone(named[reference[:shortID]]), func(c *Commit) bool { return !strings.HasPrefix(c.ID.String(), reference) })
		}
		if len(named[reference]) > maxPerIssue {
			return nil
		}
		return named[reference]
	}
	for i, c := range slices.Backward(commits) {
		for _, n := range c.evidence.notes {
			for reference := range references(n.text) {
				for _, earlier := range lookUp(reference) {
					earlier.setting.byChangelog = c
				}
			}
			for _, line := range n.rewrites {
				if earlier := wrote[line]; earlier != nil {
					earlier.setting.byChangelog = c
				}
			}
		}
		mentions := sortedSet(slices.Collect(references(c.Message[:min(len(c.Message), maxMessageBytes)])))
		for _, reference := range mentions {
			for _, earlier := range lookUp(reference) {
				earlier.setting.mention(c, reference, announced[i] && len(mentions) <= maxPerIssue)
			}
		}
		for _, reference := range mentions {
			if reference[0] == '#' && len(mentions) <= maxPerIssue && len(c.Files) > 0 {
				named[reference] = append(named[reference], c)
			}
		}
		id := c.ID.String()[:shortID]
		named[id] = append(named[id], c)
		for _, line := range c.evidence.entries {
			if wrote[line] == nil {
				wrote[line] = c
			}
		}
	}
}

func (s *setting) mention(later *Commit, reference string, announced bool) {
	switch byID := reference[0] != '#'; {
	case byID && strings.HasPrefix(later.Message, "Revert"):
		s.reverted = true
	case announced && (!byID || len(later.Files) == 0): // a fix that names a commit blames it
		s.byMessage = later
	default:
		s.followUp = later
	}
}

// measureHeat finds the code that announced fixes keep coming back to.
func measureHeat(commits []*Commit, announced []bool) {
	const maxFiles, prior = 8, 20 // of a commit that counts; commits at the usual rate
	type tally struct{ all, announced float64 }
	type function struct{ path, name string }
	files, functions, total := map[string]tally{}, map[function]int{}, tally{prior, 1}
	own := func(i int) tally {
		switch c := commits[i]; {
		case c.IsMerge() || len(c.Files) == 0 || len(c.Files) > maxFiles:
			return tally{}
		case announced[i]:
			return tally{1, 1}
		}
		return tally{1, 0}
	}
	for i, c := range commits {
		t := own(i)
		total = tally{total.all + t.all, total.announced + t.announced}
		for _, file := range c.Files {
			sum := files[file.Path()]
			files[file.Path()] = tally{sum.all + t.all, sum.announced + t.announced}
			for _, name := range file.Functions[:len(file.Functions)*int(t.announced)] {
				functions[function{file.Path(), name}]++
			}
		}
	}
	usual := total.announced / total.all
	for i, c := range commits {
		t := own(i)
		for _, file := range c.Files[:min(len(c.Files), maxFixFiles)] {
			sum := files[file.Path()]
			if heat := (sum.announced - t.announced + prior*usual) / (sum.all - t.all + prior) / usual; heat > c.setting.fileHeat {
				c.setting.fileHeat, c.setting.hotFile = heat, file.Path()
			}
			for _, name := range file.Functions {
				if functions[function{file.Path(), name}] > int(t.announced) && len(c.Files) <= maxFiles {
					c.setting.hotFunction = name
				}
			}
		}
	}
}

// lookAround notes what landed just before and after each commit. Fixes are
// often held back, and then land together ahead of a release.
func lookAround(commits []*Commit, announced []bool) {
	const reach, soon = 6, 48 * time.Hour
	for i, c := range commits {
		isRelease := c.isRelease()
		if !isRelease && !announced[i] {
			continue
		}
		for j := max(0, i-reach); j < min(len(commits), i+reach+1); j++ {
			if other := commits[j]; j != i && c.Committer.When.Sub(other.Committer.When).Abs() < soon {
				other.setting.announcedNearby = other.setting.announcedNearby || announced[i]
				other.setting.releasedSoon = other.setting.releasedSoon || isRelease && j > i
			}
		}
	}
}

// isRelease knows subjects such as "Release 1.2.3" and "v1.2.3".
func (c *Commit) isRelease() bool {
	subject := strings.ToLower(c.firstLine())
	hasVersion := false
	for i := 1; i+1 < len(subject); i++ {
		hasVersion = hasVersion || subject[i] == '.' && isDigit(subject[i-1]) && isDigit(subject[i+1])
	}
	return hasVersion && !strings.Contains(subject, " from ") &&
		(strings.Count(subject, " ") <= 1 || strings.Contains(subject, "release") || strings.Contains(subject, "version"))
}
