package rank

import (
	"math"
	"slices"
	"strings"
	"sync"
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
	// The heat of its hottest file, of that file's folder and of its author.
	file, folder, author heat
	hotFile              string
	hotFunction          string // one that an announced fix changed too
	announcedNearby      bool
	sameBatch            bool // that commit has the same author
	releasedSoon         bool
	census               *census
}

// A census says how rare each term is in a project: from 0 for one that every
// commit uses to about 1 for one that hardly any does. In a short history, which
// says little, all are near 1.
type census struct{ rarity [channelCount][]float64 }

func takeCensus(commits []*Commit) *census {
	const unseen, rare, rarest = 200, 5.3, 1.25 // commits taken to lack the term; the logarithm of that
	all := &census{}
	for ch := range all.rarity {
		counts := make([]float64, len(vocabulary().entries))
		for _, c := range commits {
			for _, t := range c.evidence.words[ch] {
				counts[t]++
			}
		}
		for t, n := range counts {
			counts[t] = min(rarest, math.Log(float64(len(commits)+unseen)/max(1, n))/rare)
		}
		all.rarity[ch] = counts
	}
	return all
}

// announced reports whether a commit says that it fixes a vulnerability.
func (c *Commit) announced() bool {
	words := &c.evidence.words
	return alarming(words[inSubject]) || alarming(words[inBody]) || alarming(words[inChangelog])
}

// relate fills in the setting of each commit of a log.
func relate(commits []*Commit) {
	inheritMessages(commits)
	announced, census := make([]bool, len(commits)), takeCensus(commits)
	for i, c := range commits {
		announced[i], c.setting.census = c.announced(), census
	}
	// Each of these fills fields of its own.
	var group sync.WaitGroup
	group.Go(func() { followMentions(commits, announced) })
	group.Go(func() { measureHeat(commits, announced) })
	group.Go(func() { findRepeats(commits) })
	group.Go(func() { lookAround(commits, announced) })
	group.Wait()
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

// findRepeats marks the commits that share a subject with a few others.
func findRepeats(commits []*Commit) {
	const distinctive, branches = 20, 4 // bytes of a subject, and copies of a backport
	subjects := make(map[string]int, len(commits))
	for _, c := range commits {
		subjects[c.bareSubject()]++
	}
	for _, c := range commits {
		subject := c.bareSubject()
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

// maxPerIssue is the most commits of one issue. More are a project, not a fix.
const maxPerIssue = 4

// A past finds earlier commits by what a later one may say of them.
type past struct {
	named map[string][]*Commit // by the start of an id, or by an issue
	wrote map[uint64]*Commit   // by a line of a changelog
}

// followMentions walks from the oldest commit, so that only earlier ones are found.
func followMentions(commits []*Commit, announced []bool) {
	p := past{make(map[string][]*Commit, len(commits)), map[uint64]*Commit{}}
	for i, c := range slices.Backward(commits) {
		for _, n := range c.evidence.notes {
			for _, earlier := range p.meantBy(n) {
				earlier.setting.byChangelog = c
			}
		}
		mentions := sortedSet(slices.Collect(references(c.Message[:min(len(c.Message), maxMessageBytes)])))
		for _, reference := range mentions {
			for _, earlier := range p.lookUp(reference) {
				earlier.setting.mention(c, reference, announced[i] && len(mentions) <= maxPerIssue)
			}
		}
		p.add(c, mentions)
	}
}

func (p past) lookUp(reference string) []*Commit {
	if reference[0] != '#' {
		return slices.DeleteFunc(slices.Clone(p.named[reference[:shortID]]), func(c *Commit) bool { return !strings.HasPrefix(c.ID.String(), reference) })
	}
	if len(p.named[reference]) > maxPerIssue {
		return nil
	}
	return p.named[reference]
}

// meantBy returns the commits that a note names, or whose entries it rewrote.
func (p past) meantBy(n note) []*Commit {
	var commits []*Commit
	for reference := range references(n.text) {
		commits = append(commits, p.lookUp(reference)...)
	}
	for _, line := range n.rewrites {
		if earlier := p.wrote[line]; earlier != nil {
			commits = append(commits, earlier)
		}
	}
	return commits
}

func (p past) add(c *Commit, mentions []string) {
	for _, reference := range mentions {
		if reference[0] == '#' && len(mentions) <= maxPerIssue && len(c.Files) > 0 {
			p.named[reference] = append(p.named[reference], c)
		}
	}
	id := c.ID.String()[:shortID]
	p.named[id] = append(p.named[id], c)
	for _, line := range c.evidence.entries {
		if p.wrote[line] == nil {
			p.wrote[line] = c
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
				other.setting.sameBatch = other.setting.sameBatch || announced[i] && len(c.Files) > 0 && c.Author.Name == other.Author.Name && !other.IsMerge() && !c.IsMerge()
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
