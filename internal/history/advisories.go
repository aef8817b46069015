package history

import (
	"bytes"
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/feed"
	"docket/internal/history/inputs"
	"docket/internal/rank"
)

// advisoriesIn finds the advisories in an input, with what may name their commits.
func advisoriesIn(ctx context.Context, in inputs.Input) []rank.Advisory {
	if in.Format != inputs.JSON {
		return advisoriesInText(in.Text())
	}
	var entries []jsontext.Value
	if json.Unmarshal(in.Content, &entries) != nil {
		entries = []jsontext.Value{in.Content}
	}
	var advisories []rank.Advisory
	for _, entry := range entries {
		advisories = append(advisories, advisoriesInJSON(ctx, entry)...)
	}
	return advisories
}

// fixedEvent finds the commits that end the git ranges of an OSV record.
var fixedEvent = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`"fixed"\s*:\s*"[0-9a-f]{40,64}"`) })

// advisoriesInJSON reads a feed or one record of it, and any other entry as a line of text.
func advisoriesInJSON(ctx context.Context, entry []byte) []rank.Advisory {
	var advisories []rank.Advisory
	for batch := range feed.Read(ctx, "", bytes.NewReader(entry)) {
		for _, record := range batch.Records {
			advisories = append(advisories, rank.Advisory{Names: record.Names(), References: record.References})
		}
	}
	switch len(advisories) {
	case 0:
		return advisoriesInText(strings.ReplaceAll(string(entry), "\n", " "))
	case 1:
		advisories[0].References = append(advisories[0].References, fixedEvent().FindAllString(string(entry), -1)...)
	}
	return advisories
}

// advisoriesInText gives each id the lines from its own up to the next heading or
// the next other id.
func advisoriesInText(text string) []rank.Advisory {
	var advisories []rank.Advisory
	var current []string // the ids of the last advisories, which are still open
	for line := range strings.Lines(text) {
		ids := rank.AdvisoryIDs(line)
		isHeading := strings.HasPrefix(line, "# ") || strings.HasPrefix(line, "## ")
		if isHeading || len(ids) > 0 && !slices.Equal(ids, current) {
			current = ids
			for _, id := range ids {
				advisories = append(advisories, rank.Advisory{Names: []string{id}})
			}
		}
		// A line of many ids is a list, and says nothing of any one.
		const maxAliases = 4
		if len(current) > maxAliases {
			continue
		}
		words := fixReferences(line)
		for i := len(advisories) - len(current); i < len(advisories); i++ {
			advisories[i].References = append(advisories[i].References, words...)
		}
	}
	return advisories
}

// fixReferences returns the words of a line that may name a fix, and so not those
// after "introduced".
func fixReferences(line string) (words []string) {
	blaming := false
	for _, word := range strings.FieldsFunc(strings.ToLower(line), func(r rune) bool { return strings.ContainsRune(" \t\r\n,;\"()<>[]|", r) }) {
		switch {
		case strings.HasPrefix(word, "introduc"):
			blaming = true
		case strings.HasPrefix(word, "fix"), strings.HasPrefix(word, "patch"):
			blaming = false
		case !blaming && strings.ContainsAny(word, "0123456789"):
			words = append(words, word)
		}
	}
	return words
}
