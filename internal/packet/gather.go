package packet

import (
	"context"
	"os"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/privatefs"
)

// Gather adds the SARIF files among paths, and the findings workspace among them or
// else w's own. It returns that workspace's place, and whether there was anything to add.
func (c *Collection) Gather(ctx context.Context, w *config.Workspace, paths []string) (place Place, found bool, err error) {
	var scans []string
	for _, path := range paths {
		if _, err := os.Stat(path); err != nil {
			return place, false, &cases.RefusedError{Err: err}
		}
		if !privatefs.IsDir(path) {
			scans = append(scans, path)
			continue
		}
		if found {
			return place, false, cases.Refuse("a packet reports one findings workspace, and %s is a second folder", path)
		}
		if place, found = Find(path); !found {
			return place, false, cases.Refuse("%s is no findings workspace: it has no findings/ folder", path)
		}
	}
	if found {
		_, err = c.AddWorkspace(ctx, place, w.Root)
	} else {
		place = HomeOf(w)
		found, err = c.addHome(ctx, w)
	}
	for _, scan := range scans {
		_ = c.AddSARIF(scan, w.Root) // The packet names a file that fails.
	}
	return place, found || len(scans) > 0, err
}

// addHome adds the workspace's own findings, which must exist if they are configured.
func (c *Collection) addHome(ctx context.Context, w *config.Workspace) (bool, error) {
	found, err := c.AddWorkspace(ctx, HomeOf(w), w.Root)
	if err == nil && !found && w.Findings.Workspace != "" {
		err = cases.Refuse("findings.workspace names %s, which has no findings/ folder", w.Findings.Workspace)
	}
	return found, err
}
