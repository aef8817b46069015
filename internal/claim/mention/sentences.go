package mention

import (
	"iter"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim/ident"
)

// weigh gives the references their sentences, and marks those that are stated as
// facts: outside proposals, guesses, denials and talk of the reporter's own work.
func (p *paragraph) weigh(factual bool, projects []string) {
	re := expressions()
	ends := append(re.sentenceEnd.FindAllStringIndex(p.text, -1), []int{0, len(p.text)})
	next, start := 0, 0
	for nth, end := range ends {
		if next < len(p.refs) && p.refs[next].start < end[1] {
			sentence := p.text[start:end[1]]
			firm, firmUntil := factual && !re.hedge.MatchString(re.boast.ReplaceAllString(sentence, "")), len(p.text)+hedgeReach
			if hedge := re.nearHedge.FindStringIndex(sentence); hedge != nil {
				firmUntil = start + hedge[0]
			}
			var judged, blamed bool
			for ; next < len(p.refs) && p.refs[next].start < end[1]; next++ {
				ref := &p.refs[next]
				ref.nth, ref.Sentence, ref.Projects = nth, sentence, projects
				ref.weigh(firm && ref.end+hedgeReach <= firmUntil, tail(p.text[:ref.start], 40))
				if ref.isUnboundedCall() {
					if !judged {
						blamed, judged = blamesCall(sentence), true
					}
					ref.Accused = blamed
				}
			}
		}
		start = end[1]
	}
}

// blamesCall reports whether a sentence that names strcpy or the like gives it
// as the project's flaw, and not as what a program might do with its output.
func blamesCall(sentence string) bool {
	re := expressions()
	return (re.danger.MatchString(sentence) || re.arguments.MatchString(sentence)) && !re.outsider.MatchString(sentence)
}

// hedgeReach is how far back a word such as "custom" or "like" casts doubt.
const hedgeReach = 20

// weigh takes in the words just before a reference.
func (ref *reference) weigh(firm bool, before string) {
	re := expressions()
	// A name that ends in a wildcard stands for a family.
	partial := strings.HasSuffix(ref.Name, "_") || strings.HasSuffix(strings.ToLower(ref.Name), "xx")
	ref.Firm = firm && !partial && !re.denial.MatchString(before)
	ref.Accused = ref.isOwnFunction() && re.blame.MatchString(before)
	if !strings.Contains(before, "'s") {
		return
	}
	if owner := re.possessive.FindStringSubmatch(before); owner != nil && !ident.Among(owner[1], "library project tool") {
		ref.Projects = append(slices.Clip(ref.Projects), owner[1])
	}
}

// sentences yields the references of each sentence.
func (p *paragraph) sentences() iter.Seq[[]reference] {
	return func(yield func([]reference) bool) {
		for rest := p.refs; len(rest) > 0; {
			n := 1
			for n < len(rest) && rest[n].nth == rest[0].nth {
				n++
			}
			if !yield(rest[:n]) {
				return
			}
			rest = rest[n:]
		}
	}
}

// only returns the reference that passes a test, if no different one does.
func only(refs []reference, test func(reference) bool) (*reference, bool) {
	first := slices.IndexFunc(refs, test)
	if first < 0 || slices.ContainsFunc(refs, func(ref reference) bool {
		return test(ref) && (ref.Name != refs[first].Name || ref.Path != refs[first].Path)
	}) {
		return nil, false
	}
	return &refs[first], true
}

func (ref reference) isUnboundedCall() bool { return ident.Among(ref.Name, UnboundedCalls) }

func (ref reference) isOwnFunction() bool {
	return ref.Kind == cases.FunctionClaim && !ident.Among(ref.Name, LibraryCalls)
}

// noteNeighbours ties a function to a file where a sentence has just one of each.
func (p *paragraph) noteNeighbours() {
	for refs := range p.sentences() {
		function, hasFunction := only(refs, reference.isOwnFunction)
		if file, ok := only(refs, reference.isFile); ok && hasFunction && file.Firm && file.Owner == "" {
			function.Beside = cleanPath(file.Path)
		}
	}
}

// unboundedCallClaims reads each sentence that has one function, and says that
// strcpy or the like is used, as the claim that this function uses it.
func (p *paragraph) unboundedCallClaims() []Mention {
	var claims []Mention
	for refs := range p.sentences() {
		caller, hasCaller := only(refs, reference.isOwnFunction)
		callee, hasCallee := only(refs, reference.isUnboundedCall)
		if !hasCaller || !hasCallee || caller.end > callee.start {
			continue
		}
		// What the caller passes on or returns is for others to copy.
		said := p.text[caller.end:min(len(p.text), callee.end+hedgeReach)]
		if expressions().usage.MatchString(said) && !expressions().handover.MatchString(said) && len(callee.Projects) == 0 {
			claims = append(claims, call(caller.Mention, callee.Mention))
		}
	}
	return claims
}
