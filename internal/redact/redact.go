// Package redact takes credentials out of text and leaves the evidence around
// them readable.
//
// It finds tokens by their issuer's prefix, private keys by their armor, and
// other secrets by their place: in a URL, an Authorization header or an
// assignment. A secret with neither a known shape nor such a place is not found.
// Nothing in the text can switch a rule off.
package redact

import (
	"strings"
	"sync"

	"docket/internal/caseless"
)

// markerStart opens every replacement.
const markerStart = "[REDACTED:"

// Secrets replaces each credential in s with a marker that names its kind, such
// as [REDACTED:github-token]. It takes time linear in len(s), does not allocate
// if there is none, and changes nothing when applied to its own result.
func Secrets(s string) string {
	rules := ruleIndex()
	// Taking one secret out can bare the edge of its neighbor.
	for changed := true; changed; {
		s, changed = rules.replaceAll(s)
	}
	return s
}

// A rule recognizes one format of credential.
type rule struct {
	kind string
	// literal is text of three bytes or more that every instance has.
	literal string
	anyCase bool
	find    finder
}

// A finder is shown where its rule's literal stands in s, and returns the
// secret there, or an empty span. To keep the scan linear, one that finds
// nothing reads a bounded stretch, or at most as far as its literal's next use.
type finder func(s string, literal span) span

// A span is the part [start, end) of a text.
type span struct{ start, end int }

func (s span) empty() bool { return s.start >= s.end }

const hashBits = 14

// An index finds the rules whose literal may start at a place, by a hash of the
// three bytes there.
type index struct {
	slots   [1 << hashBits]uint8 // positions in buckets; 0 is the empty bucket
	buckets [][]rule
}

var ruleIndex = sync.OnceValue(func() *index {
	x := &index{buckets: make([][]rule, 1)}
	for _, r := range rules() {
		slot := &x.slots[hash(r.literal[0], r.literal[1], r.literal[2])]
		if *slot == 0 {
			*slot = uint8(len(x.buckets))
			x.buckets = append(x.buckets, nil)
		}
		x.buckets[*slot] = append(x.buckets[*slot], r)
	}
	return x
})

// hash is the same for either letter case.
func hash(a, b, c byte) uint32 {
	const lowerCase, goldenRatio = 0x202020, 0x9E3779B1
	return (uint32(a) | uint32(b)<<8 | uint32(c)<<16 | lowerCase) * goldenRatio >> (32 - hashBits)
}

func (x *index) replaceAll(s string) (string, bool) {
	kind, secret := x.first(s)
	if secret.empty() {
		return s, false
	}
	var out strings.Builder
	out.Grow(len(s))
	for !secret.empty() {
		out.WriteString(s[:secret.start])
		out.WriteString(markerStart)
		out.WriteString(kind)
		out.WriteByte(']')
		s = s[secret.end:]
		kind, secret = x.first(s)
	}
	out.WriteString(s)
	return out.String(), true
}

// first returns the first secret in s, or an empty span.
func (x *index) first(s string) (kind string, secret span) {
	for i := range len(s) - 2 {
		if x.slots[hash(s[i], s[i+1], s[i+2])] == 0 {
			continue
		}
		if kind, secret = x.at(s, i); !secret.empty() {
			kind, secret = x.byShape(s, kind, secret)
			return kind, x.withOverlaps(s, secret)
		}
	}
	return "", span{}
}

// edge is how far from a secret's start or end another rule's literal is looked
// for.
const edge = 16

// byShape names a value that was found by its place after its shape, if that is
// known, and takes in all of that shape.
func (x *index) byShape(s, kind string, secret span) (string, span) {
	for i := secret.start; i < min(secret.end, secret.start+edge); i++ {
		if shape, token := x.at(s, i); !token.empty() && token.start == secret.start {
			return shape, span{secret.start, max(secret.end, token.end)}
		}
	}
	return kind, secret
}

// withOverlaps extends a secret over those whose literal lies inside it, which
// could not be found once it is gone.
func (x *index) withOverlaps(s string, secret span) span {
	const maxRereads = 4
	reread := 0
	for i := secret.start; i < secret.end; i++ {
		_, next := x.at(s, i)
		if next.empty() {
			continue
		}
		secret.end = max(secret.end, next.end)
		// A prefix that repeats must not have the rest read once for each.
		if reread += next.end - i; reread > maxRereads*(secret.end-secret.start) {
			i = max(i, next.end-edge)
		}
	}
	return secret
}

// at tries the rules whose literal starts at s[i], in the table's order.
func (x *index) at(s string, i int) (kind string, secret span) {
	if i+2 >= len(s) {
		return "", span{}
	}
	bucket := x.buckets[x.slots[hash(s[i], s[i+1], s[i+2])]]
	for n := range bucket {
		r := &bucket[n]
		if strings.HasPrefix(s[i:], r.literal) || r.anyCase && caseless.HasPrefix(s[i:], r.literal) {
			if secret = r.find(s, span{i, i + len(r.literal)}); !secret.empty() {
				return r.kind, secret
			}
		}
	}
	return "", span{}
}
