package fork

import (
	"fmt"
	"strings"

	"docket/internal/gitstore"
	"docket/internal/rank"
)

// A trail is what a fork's log says about the commits of its parent.
type trail struct {
	ownPast   bool
	inherited map[gitstore.ID]bool
	// The fork's commits, by the start of the commit that they picked, by the
	// advisories that they name, and by author, time and subject.
	picks, advisories, twins map[string]gitstore.ID
}

// A taking is a sign that a fork took a fix over. It has no reason if there is none.
type taking struct {
	commit gitstore.ID
	reason string
	// certain is set if the fork took this very commit.
	certain bool
}

const (
	pickTrailer = "cherry picked from commit "
	shortID     = 7
)

func newTrail(p *Pair) *trail {
	t := &trail{
		ownPast: p.OwnPast(), inherited: map[gitstore.ID]bool{},
		picks: map[string]gitstore.ID{}, advisories: map[string]gitstore.ID{}, twins: map[string]gitstore.ID{},
	}
	// A merge can record a commit and leave its code out.
	untaken := make(map[gitstore.ID]bool, len(p.Untaken))
	for _, commit := range p.Untaken {
		untaken[commit.ID] = true
	}
	for _, commit := range p.log {
		if untaken[commit.ID] {
			continue
		}
		t.inherited[commit.ID] = p.sharesHistory()
		// A first, incomplete fix that the fork inherited says nothing of the next one
		// for the same advisory.
		if t.ownPast || p.Taken[commit.ID] {
			continue
		}
		t.twins[signature(commit)] = commit.ID
		for _, rest := range strings.Split(commit.Message, pickTrailer)[1:] {
			t.picks[rest[:min(len(rest), shortID)]] = commit.ID
		}
		for _, id := range rank.AdvisoryIDs(commit.Message) {
			t.advisories[id] = commit.ID
		}
	}
	return t
}

// signature is what a rebase or a cherry-pick keeps of a commit.
func signature(c *gitstore.Commit) string {
	return fmt.Sprintf("%s %d %s", c.Author.Email, c.Author.When.Unix(), c.Subject())
}

func (t *trail) find(fix *rank.Commit) taking {
	switch {
	case t.inherited[fix.ID] && t.ownPast:
		return taking{fix.ID, "the project made this commit", true}
	case t.inherited[fix.ID]:
		return taking{fix.ID, "the fork inherited this commit", true}
	}
	if id, ok := t.picks[fix.ID.String()[:shortID]]; ok {
		return taking{id, "the fork's " + id.Short() + " is a cherry-pick of it", true}
	}
	if id, ok := t.twins[signature(fix.Commit)]; ok {
		return taking{id, "the fork's " + id.Short() + " has its author, time and subject", true}
	}
	for _, advisory := range fix.Named() {
		if id, ok := t.advisories[advisory]; ok {
			return taking{commit: id, reason: "the fork's " + id.Short() + " names " + advisory}
		}
	}
	return taking{}
}
