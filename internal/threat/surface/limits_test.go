package surface_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"docket/internal/testkit"
	"docket/internal/threat/surface"
)

const route = "package web\nfunc routes(e *echo.Echo) {\n\te.GET(\"/file\", step0)\n}\n"

func TestCallsAreFollowedThreeDeep(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		for depth, want := range map[int]bool{3: true, 4: false, 20_000: false} {
			source := []byte(route)
			for i := range depth {
				source = fmt.Appendf(source, "func step%d(c echo.Context) error { return step%d(c) }\n", i, i+1)
			}
			source = fmt.Appendf(source, "func step%d(c echo.Context) error { return os.Remove(c.Param(\"name\")) }\n", depth)
			m := find(t, "web.go", string(source))
			if slices.ContainsFunc(m.Crossings, func(c *surface.Crossing) bool { return c.Kind == surface.Call }) != want || m.Files != 1 {
				t.Errorf("%d calls deep, %d files have %d crossings", depth, m.Files, len(m.Crossings))
			}
		}
	})
}

func TestSourceAbove2MiBIsListedAsNotRead(t *testing.T) {
	testkit.UnderCap(t, 400, func() {
		for size, unread := range map[int]int{2 << 20: 0, 2<<20 + 1: 1} {
			if m := find(t, "web.go", route+strings.Repeat("\n", size-len(route))); len(m.Unread) != unread || m.Files != 1-unread {
				t.Errorf("at %d bytes, %d files are read, and %v not", size, m.Files, m.Unread)
			}
		}
	})
}
