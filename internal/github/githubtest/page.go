package githubtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

func (c *call) param(name string) string { return c.URL.Query().Get(name) }

func (c *call) perPage() int {
	size, err := strconv.Atoi(c.param("per_page"))
	if err != nil || size < 1 {
		size = 30
	}
	return min(size, c.server.pageSize)
}

// since returns the since parameter, which is zero if there is none, and
// reports whether it is well formed.
func (c *call) since() (time.Time, bool) {
	t, err := time.Parse(time.RFC3339, c.param("since"))
	return t, err == nil || c.param("since") == ""
}

// link is an entry of a Link header: this call's URL with one parameter
// changed. Like GitHub, it names a repository by id.
func (c *call) link(relation, param, value string) string {
	path, query := c.URL.EscapedPath(), c.URL.Query()
	if c.repo != nil {
		path = c.repo.pathByID() + c.subpath()
	}
	query.Set(param, value)
	return fmt.Sprintf("<%s%s?%s>; rel=%q", c.server.URL, path, query.Encode(), relation)
}

// numberedPage answers with the page that the page parameter names.
func numberedPage[T any](c *call, items []T, render func(T) object) reply {
	size := c.perPage()
	number, _ := strconv.Atoi(c.param("page"))
	last := (len(items) + size - 1) / size
	number = min(max(number, 1), last+1)
	var links []string
	if number > 1 {
		links = append(links, c.link("prev", "page", strconv.Itoa(number-1)))
	}
	if number < last {
		links = append(links, c.link("next", "page", strconv.Itoa(number+1)), c.link("last", "page", strconv.Itoa(last)))
	}
	rep := respond(http.StatusOK, each(items[min((number-1)*size, len(items)):min(number*size, len(items))], render))
	if len(links) > 0 {
		rep = rep.with("Link", strings.Join(links, ", "))
	}
	return rep
}

// A sortKey orders items by a time, and then by id.
type sortKey struct{ seconds, id int64 }

func keyOf(t time.Time, id int64) sortKey { return sortKey{t.Unix(), id} }

// order returns a comparison of keys in the direction that the call asks for.
func (c *call) order() func(a, b sortKey) int {
	sign := -1
	if c.param("direction") == "asc" {
		sign = 1
	}
	return func(a, b sortKey) int {
		return sign * cmp.Or(cmp.Compare(a.seconds, b.seconds), cmp.Compare(a.id, b.id))
	}
}

// cursorPage sorts items, and answers with those past the after parameter.
func cursorPage[T any](c *call, items []T, key func(T) sortKey, render func(T) object) reply {
	const cursorFormat = "%x_%x"
	items, order := sorted(c, items, key), c.order()
	if cursor := c.param("after"); cursor != "" {
		var after sortKey
		if _, err := fmt.Sscanf(cursor, cursorFormat, &after.seconds, &after.id); err != nil {
			return failure(http.StatusBadRequest, "The cursor is not valid.")
		}
		items = slices.DeleteFunc(items, func(item T) bool { return order(key(item), after) <= 0 })
	}
	size := min(c.perPage(), len(items))
	rep := respond(http.StatusOK, each(items[:size], render))
	if size < len(items) {
		last := key(items[size-1])
		rep = rep.with("Link", c.link("next", "after", fmt.Sprintf(cursorFormat, last.seconds, last.id)))
	}
	return rep
}

// sorted returns a copy of items in the order that the call asks for.
func sorted[T any](c *call, items []T, key func(T) sortKey) []T {
	order := c.order()
	return slices.SortedFunc(slices.Values(items), func(a, b T) int { return order(key(a), key(b)) })
}

func filter[T any](items []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(items), func(item T) bool { return !keep(item) })
}
