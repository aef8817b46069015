package similar

import (
	"context"
	"errors"
	"iter"
	"regexp"
	"slices"
	"sync"

	"docket/internal/cases"
)

const (
	maxRelated = 6
	// maxMentions bounds the look-ups that one text can cause.
	maxMentions = 12
)

// A Register finds cases by name and by search, as the ledger does.
type Register interface {
	// Find refuses a name that it does not know.
	Find(ctx context.Context, name string, publicOnly bool) (*cases.Case, error)
	Each(ctx context.Context, q cases.Query) iter.Seq2[*cases.Case, error]
}

// A Relation is another case that bears on one, and why.
type Relation struct {
	Case *cases.Case
	Why  string
}

var mentionPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\b(?:CVE-\d{4}-\d+|GHSA(?:-[a-z0-9]{4}){3}|D-\d+)\b`)
})

// Related returns the cases that a person should know of when deciding c, the
// closest first: those that it names, those that name it, and those about the
// same product or weakness, where a precedent comes before an open one.
func Related(ctx context.Context, all Register, c *cases.Case, publicOnly bool) ([]Relation, error) {
	var related []Relation
	add := func(other *cases.Case, why string) {
		known := other.ID == c.ID || slices.ContainsFunc(related, func(r Relation) bool { return r.Case.ID == other.ID })
		if !known && len(related) < maxRelated {
			related = append(related, Relation{other, why})
		}
	}
	for _, m := range mentionsOf(c) {
		other, err := all.Find(ctx, m.name, publicOnly)
		if _, unknown := errors.AsType[*cases.RefusedError](err); unknown {
			continue
		}
		if err != nil {
			return nil, err
		}
		add(other, m.why)
	}
	for _, l := range likenessesOf(c) {
		if len(related) == maxRelated {
			break
		}
		q := cases.Query{State: l.state, Terms: l.terms, PublicOnly: publicOnly, Limit: maxRelated/2 + 1}
		for other, err := range all.Each(ctx, q) {
			if err != nil {
				return nil, err
			}
			add(other, l.why)
		}
	}
	return related, nil
}

type mention struct{ name, why string }

func mentionsOf(c *cases.Case) (mentions []mention) {
	if c.Decision != nil && c.Decision.Disposition.Outcome == cases.Duplicate {
		mentions = append(mentions, mention{c.Decision.Disposition.Clause, "the original"})
	}
	for _, name := range mentionPattern().FindAllString(c.Title+"\n"+c.Body, maxMentions) {
		mentions = append(mentions, mention{name, "named here"})
	}
	return mentions
}

// A likeness is a search for cases that resemble one.
type likeness struct {
	why   string
	state cases.State
	terms []cases.Term
}

func likenessesOf(c *cases.Case) (all []likeness) {
	phrase := func(text string) []cases.Term {
		if words := cases.Words(text); len(words) > 0 {
			return []cases.Term{{Words: words[:min(len(words), maxMentions)]}}
		}
		return nil
	}
	all = append(all, likeness{why: "names this case", terms: phrase(c.Ref)})
	if c.CVE != nil && len(c.CVE.Products) > 0 {
		all = append(all, likeness{why: "same product", terms: phrase(c.CVE.Products[0])})
	}
	if c.CVE != nil && len(c.CVE.CWEs) > 0 {
		for _, state := range []cases.State{cases.Waiting, cases.Closed, cases.Open} {
			all = append(all, likeness{"same weakness", state, phrase(c.CVE.CWEs[0].String())})
		}
	}
	return slices.DeleteFunc(all, func(l likeness) bool { return l.terms == nil })
}
