package rank

import (
	"math"
	"slices"
	"strconv"
	"sync"
	"time"

	"docket/internal/guard"
)

// A Feature is one measured trait of a commit. Its name is a group and a detail,
// as in "guard/added". Words count at two levels, so that a rare topic shares what
// was learned of its kin: "subject/#tier" and "subject/@topic". Weights for single
// terms would be ten times as many, and rank no better.
type Feature struct {
	Name  string
	Value float64
}

// Features returns what the commit is scored by, for training weights.
func (c *Commit) Features() []Feature {
	var list featureList
	c.describe(&list)
	return list.features
}

type featureList struct{ features []Feature }

func (l *featureList) add(name string, value float64) {
	if value != 0 {
		l.features = append(l.features, Feature{name, value})
	}
}

func (l *featureList) flag(name string, holds bool) {
	if holds {
		l.add(name, 1)
	}
}

// raise keeps the greatest value of a feature among those from an index on.
func (l *featureList) raise(from int, name string, value float64) {
	for i := from; i < len(l.features); i++ {
		if f := &l.features[i]; f.Name == name {
			f.Value = max(f.Value, value)
			return
		}
	}
	l.add(name, value)
}

// steps adds a feature for each threshold that n reaches, which lets weights
// draw any curve over n.
func (l *featureList) steps(name string, n int, thresholds ...int) {
	for _, threshold := range thresholds {
		if n >= threshold {
			l.add(name+">="+strconv.Itoa(threshold), 1)
		}
	}
}

// wordFeature names the features that a topic adds to in one channel.
type wordFeature struct{ tier, topic string }

var wordFeatures = sync.OnceValue(func() (names [channelCount]map[*topic]wordFeature) {
	for ch, channel := range channels {
		names[ch] = map[*topic]wordFeature{}
		for _, t := range vocabulary().topics {
			names[ch][t] = wordFeature{channel.name + "/#" + string(t.tier), channel.name + "/@" + t.name}
		}
	}
	return names
})

func (c *Commit) describe(l *featureList) {
	l.features = l.features[:0]
	for ch := range channelCount {
		c.describeWords(l, ch)
	}
	c.describeGuards(l)
	c.describeShape(l)
	c.describeSetting(l)
}

// strength is what a term counts for: less if the project uses it all the time,
// and less among many others.
func (c *Commit) strength(ch channel, t term) float64 {
	const few = 10
	return c.setting.census.rarity[ch][t] / math.Sqrt(max(1, float64(len(c.evidence.words[ch]))/few))
}

// describeWords relies on sorted terms, in which topics and tiers are runs.
func (c *Commit) describeWords(l *featureList, ch channel) {
	terms, names, entries := c.evidence.words[ch], wordFeatures()[ch], vocabulary().entries
	var inTopic, inTier float64
	for i, t := range terms {
		value, own, next := c.strength(ch, t), entries[t].topic, &topic{}
		inTopic, inTier = inTopic+value*value, inTier+value*value
		if i+1 < len(terms) {
			next = entries[terms[i+1]].topic
		}
		if next != own {
			l.add(names[own].topic, math.Sqrt(inTopic))
			inTopic = 0
		}
		if next.tier != own.tier {
			l.add(names[own].tier, math.Sqrt(inTier))
			inTier = 0
		}
	}
}

// codeRows returns the rows that lie outside tests.
func (c *Commit) codeRows() []guard.Row {
	if c.evidence.files[testPart] == 0 {
		return c.Rows
	}
	return slices.DeleteFunc(slices.Clone(c.Rows), func(row guard.Row) bool { return partOf(row.Path) == testPart })
}

func effect(row guard.Row) string {
	if row.Kind == guard.Changed {
		return string(row.Direction)
	}
	return string(row.Kind)
}

func (c *Commit) describeGuards(l *featureList) {
	from, net := len(l.features), 0
	for _, row := range c.codeRows() {
		value := math.Sqrt(float64(row.Score) / 100)
		l.raise(from, "guard/"+effect(row), value)
		switch {
		case row.Kind == guard.Removed:
			net--
		case row.Kind == guard.Added || row.Direction == guard.Tightened:
			net++
			l.raise(from, "guard/@"+string(row.Class), value)
		}
	}
	l.flag("guard/small", net > 0 && c.evidence.added <= 40)
	l.steps("guard/net", net, 1, 2, 4)
	l.steps("flow/conditions", c.evidence.conditions, 0, 1, 2, 4)
	l.steps("flow/exits", c.evidence.exits, 0, 1, 3)
}

func (c *Commit) describeShape(l *featureList) {
	e := &c.evidence
	l.steps("shape/files", e.files[codePart], 1, 2, 4, 8, 16, 32)
	l.steps("shape/added", e.added, 1, 3, 8, 20, 60, 150, 400)
	l.steps("shape/removed", e.removed, 1, 4, 15, 50, 150)
	l.steps("shape/edits", e.edits, 2, 5, 12, 30)
	l.steps("shape/new-files", e.newFiles, 1, 3)
	l.steps("shape/other-files", e.files[otherPart], 1, 4)
	l.flag("shape/statements", e.statements > 0)
	l.flag("shape/grows", e.added > e.removed)
	l.flag("shape/shrinks", e.added < e.removed)
	l.flag("shape/in-function", slices.ContainsFunc(c.Files, func(f File) bool { return len(f.Functions) > 0 }))
	l.flag("shape/merge", c.IsMerge())
	l.flag("shape/root", len(c.Parents) == 0)
	l.flag("shape/docs", e.files[docPart] > 0)
	if e.files[codePart] > 0 {
		l.flag("with-tests/any", e.files[testPart] > 0)
		l.flag("with-tests/more-than-code", e.testLines > e.added)
		l.flag("with-changelog/any", e.files[changelogPart] > 0)
		l.flag("comments/any", len(e.words[inComments]) > 0)
		l.flag("announced/with-code", c.announced())
		l.flag("announced/in-subject", alarming(e.words[inSubject]))
		said := slices.Concat(e.words[inSubject], e.words[inChangelog])
		l.flag("subject/weakness-and-surface", speaksOf(said, weaknessTier) && speaksOf(slices.Concat(said, e.words[inNames]), surfaceTier))
		l.flag("subject/repair-and-surface", speaksOf(said, repairTier) && speaksOf(said, surfaceTier))
		l.flag("subject/chore-alone", speaksOf(said, choreTier) && !speaksOf(said, repairTier, weaknessTier, flawTier, advisoryTier))
	}
	l.steps("prose/bytes", c.setting.prose, 1, 80, 300, 1200)
}

func (c *Commit) describeSetting(l *featureList) {
	s := &c.setting
	l.flag("later-changelog/any", s.byChangelog != nil)
	l.flag("later-message/any", s.byMessage != nil)
	l.flag("follow-up/any", s.followUp != nil)
	l.flag("reverted/any", s.reverted)
	l.flag("repeated/any", s.repeated)
	l.add("hot-file/announced", s.file.announced)
	l.add("hot-file/wary", s.file.wary)
	l.add("hot-file/folder-announced", s.folder.announced)
	l.add("hot-file/folder-wary", s.folder.wary)
	l.add("author/announced", s.author.announced)
	l.add("author/wary", s.author.wary)
	l.flag("nearby/same-author", s.sameBatch)
	l.flag("hot-function/any", s.hotFunction != "")
	l.flag("nearby/any", s.announcedNearby)
	l.flag("released/any", s.releasedSoon)
	l.steps("held/days", int(c.held()/(24*time.Hour)), 1, 7)
}

// held returns how long the commit waited between being written and landing.
func (c *Commit) held() time.Duration { return c.Committer.When.Sub(c.Author.When) }
