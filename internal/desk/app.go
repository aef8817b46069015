package desk

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"docket/internal/config"
	"docket/internal/github"
	"docket/internal/textfile"
)

// appVariable reads a setting of the GitHub App from the environment.
func appVariable(w *config.Workspace, name string) string {
	return cmp.Or(w.Env.Lookup("DOCKET_GITHUB_APP_"+name), w.Env.Lookup("CLAGENTIC_TRIAGE_GITHUB_APP_"+name)).Reveal()
}

func appID(w *config.Workspace) string { return cmp.Or(appVariable(w, "ID"), w.Intake.AppID) }

// appCredentials returns the GitHub App that the workspace acts as, or nil.
func appCredentials(w *config.Workspace) (*github.AppCredentials, error) {
	app := &github.AppCredentials{ID: appID(w), InstallationID: w.Intake.AppInstallationID}
	if app.ID == "" {
		return nil, nil
	}
	var err error
	if id := appVariable(w, "INSTALLATION_ID"); id != "" {
		if app.InstallationID, err = strconv.ParseInt(id, 10, 64); err != nil {
			return nil, errors.New("DOCKET_GITHUB_APP_INSTALLATION_ID is not a number")
		}
	}
	key := appVariable(w, "PRIVATE_KEY")
	if name := w.Intake.AppKeyEnv; name != "" {
		key = w.Env.Lookup(name).Reveal()
	}
	switch path := cmp.Or(appVariable(w, "PRIVATE_KEY_FILE"), w.Intake.AppKeyPath); {
	case key != "":
		// Many secret stores hold one line, with its breaks spelled out.
		app.PrivateKey = []byte(strings.ReplaceAll(key, `\n`, "\n"))
	case path == "":
		return nil, errors.New("the GitHub App has no key: set intake.github_app_private_key_path or DOCKET_GITHUB_APP_PRIVATE_KEY")
	default:
		const maxKeyFile = 64 << 10
		data, err := textfile.Read(path, maxKeyFile)
		if err != nil {
			return nil, fmt.Errorf("read the GitHub App's key: %w", err)
		}
		app.PrivateKey = data
	}
	return app, nil
}
