package rank

import (
	"cmp"
	"maps"
	"slices"

	"docket/internal/guard"
)

// A Class is a family of weaknesses.
type Class string

// The classes.
const (
	Unknown            Class = "unknown"
	Arithmetic         Class = "arithmetic"
	Authentication     Class = "authentication"
	Authorization      Class = "authorization"
	Concurrency        Class = "concurrency"
	CrossSiteScripting Class = "cross-site-scripting"
	Cryptography       Class = "cryptography"
	DenialOfService    Class = "denial-of-service"
	Deserialization    Class = "deserialization"
	Economic           Class = "economic"
	InformationLeak    Class = "information-leak"
	Injection          Class = "injection"
	MemorySafety       Class = "memory-safety"
	PathTraversal      Class = "path-traversal"
	RequestForgery     Class = "request-forgery"
	RequestSmuggling   Class = "request-smuggling"
	Validation         Class = "validation"
)

// ClassOf returns the weakness that a class of guard stands against.
func ClassOf(class guard.Class) Class {
	switch class {
	case guard.Access, guard.Signer, guard.Account:
		return Authorization
	case guard.Bounds:
		return MemorySafety
	case guard.Overflow:
		return Arithmetic
	case guard.Null, guard.Limit:
		return DenialOfService
	case guard.Validation, guard.State:
		return Validation
	case guard.Escaping:
		return Injection
	case guard.Path:
		return PathTraversal
	case guard.Crypto:
		return Cryptography
	case guard.Locking:
		return Concurrency
	case guard.Economic:
		return Economic
	default:
		return Unknown
	}
}

// leastVotes is what a class needs: more than a word or two in the code.
const leastVotes = 2

// Class returns the weakness that the commit most likely fixed, if it fixed one.
// Its words and its guards vote.
func (c *Commit) Class() Class {
	votes := map[Class]float64{}
	entries := vocabulary().entries
	for ch, terms := range c.evidence.words {
		voted := map[*topic]bool{}
		for _, t := range terms {
			if topic := entries[t].topic; topic.class != "" && !voted[topic] {
				voted[topic] = true
				votes[topic.class] += topic.tier.votes() * channels[ch].trust
			}
		}
	}
	for _, row := range c.Rows[:min(len(c.Rows), 3)] {
		if class := ClassOf(row.Class); class != Unknown && row.Kind != guard.Removed {
			votes[class] += float64(row.Weight) / 2
		}
	}
	// Nearly every fix validates something, so a narrower class goes first.
	votes[Validation] *= 0.6
	votes[Unknown] = leastVotes
	return slices.MaxFunc(slices.Sorted(maps.Keys(votes)), func(a, b Class) int { return cmp.Compare(votes[a], votes[b]) })
}

func (t tier) votes() float64 {
	switch t {
	case flawTier:
		return 20
	case weaknessTier:
		return 4
	case surfaceTier:
		return 2.5
	default:
		return 0
	}
}
