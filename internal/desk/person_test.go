package desk_test

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"docket/internal/cases"
	"docket/internal/desk"
)

func TestImportAndResumeTakeARole(t *testing.T) {
	onEachCluster(t, "", func(c *cluster) {
		d, ctx, report := c.desks[0], c.t.Context(), filepath.Join(c.t.TempDir(), "report.md")
		if err := os.WriteFile(report, []byte("# Zip entries escape\n\nAn attacker can overwrite any file.\n"), 0o600); err != nil {
			c.t.Fatal(err)
		}
		for _, role := range []cases.Role{cases.Viewer, cases.Triager, cases.Admin} {
			who := desk.Person{Name: "someone", Role: role}
			if _, err := d.Import(ctx, who, []string{report}); errors.Is(err, desk.ErrForbidden) != (role == cases.Viewer) {
				c.t.Errorf("an import by the role %s gave %v", role, err)
			}
			if _, err := d.Show(ctx, who, "D-1"); (err != nil) != (role == cases.Viewer) {
				c.t.Errorf("after an import by the role %s, showing the case gave %v", role, err)
			}
			if _, err := d.Resume(ctx, who); errors.Is(err, desk.ErrForbidden) != (role != cases.Admin) {
				c.t.Errorf("resuming by the role %s gave %v", role, err)
			}
		}
	})
}
