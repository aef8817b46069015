package yamlfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strconv"
	"strings"
)

const retypeSpace = " (this line holds a no-break space: retype it as a plain one)"

// mismatch reports that n is not the kind of value that its key takes.
func mismatch(n *node, path, want string) error {
	got := quote(n.text)
	switch {
	case n.kind == list:
		got = "a list"
	case n.kind == scalar && strings.Contains(n.text, "\u00a0"):
		got += retypeSpace
	case n.kind == mapping && want == "text":
		got = `keys with values: put text that holds ": " in quotes`
	case n.kind == mapping:
		got = "keys with values"
	}
	return errorAt(n.line, "%s takes %s, not %s", describe(path), want, got)
}

// locate gives a line to the error of a type that decodes itself.
func locate(n *node, path string, err error) error {
	if _, located := errors.AsType[*Error](err); located || err == nil {
		return err
	}
	return errorAt(n.line, "%s: %w", describe(path), err)
}

func describe(path string) string {
	return cmp.Or(strings.Map(printable, path), "the file")
}

func quote(text string) string { return strconv.Quote(shorten(text)) }

func shorten(text string) string {
	const longest = 80
	if len(text) <= longest {
		return text
	}
	return strings.ToValidUTF8(text[:longest], "") + "…"
}

// suggest names the known key nearest to an unknown one. When even that is far
// off, it lists the others too. A key of a section below is sent there.
func suggest(unknown string, fields map[string]reflect.Value) string {
	known := slices.Sorted(maps.Keys(fields))
	if len(known) == 0 {
		return "no key is known here"
	}
	for _, name := range known {
		if section := fields[name]; section.Kind() == reflect.Struct && fieldsOf(section)[unknown].IsValid() {
			return fmt.Sprintf("it belongs under %q", name)
		}
	}
	typed := strings.ToLower(shorten(unknown))
	nearest := slices.MinFunc(known, func(a, b string) int {
		return cmp.Compare(distance(typed, a), distance(typed, b))
	})
	hint := fmt.Sprintf("did you mean %q?", nearest)
	if len(known) > 1 && distance(typed, nearest) > len(nearest)/2 {
		hint += " (known here: " + strings.Join(known, ", ") + ")"
	}
	return hint
}

// distance is the Levenshtein distance between the bytes of a and b.
func distance(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			replace := diagonal
			if a[i] != b[j] {
				replace++
			}
			diagonal, row[j+1] = row[j+1], min(replace, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
