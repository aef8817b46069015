package intake

import (
	"cmp"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"

	"docket/internal/github"
	"docket/internal/textfile"
	"docket/internal/yamlfile"
)

// The limits of an intent, in characters.
const (
	maxIntent       = 64 << 10
	maxContextFile  = 32 << 10
	maxContextFiles = 5
)

const genericIntent = "The project has stated no intent. Welcome clear bug reports, reasonable requests and focused changes. " +
	"Ask for whatever is missing to reproduce a bug. Turn away only spam and abuse."

// An intent is what a project says that it wants, ready for a prompt.
type intent struct {
	text string
	// cautions name the context files that were left out.
	cautions []string
}

type intentFile struct {
	Description string `yaml:"description"`
	Rules       []struct {
		ID          string `yaml:"id"`
		Description string `yaml:"description"`
		Context     string `yaml:"llm_context"`
	} `yaml:"triage_rules"`
	Files []contextFile `yaml:"repo_context_files"`
}

// A contextFile is written as a path, or as {path: ...}.
type contextFile string

func (f *contextFile) UnmarshalYAML(unmarshal func(any) error) error {
	var entry struct{ Path string }
	err := unmarshal(&entry.Path)
	if err != nil {
		err = unmarshal(&entry)
	}
	*f = contextFile(strings.TrimPrefix(entry.Path, "./"))
	return err
}

// readIntent reads from the default branch, which no pull request can change.
// Only a file that is absent gives way to the next: judging by a policy that
// the project did not choose would be worse than waiting.
func (in *Intake) readIntent(ctx context.Context, repo github.Repo) (intent, error) {
	for _, name := range []string{in.Settings.IntentFile, in.Settings.IntentFileFallback} {
		data, err := in.GitHub.File(ctx, repo, name, "")
		switch extension := strings.ToLower(path.Ext(name)); {
		case github.CauseOf(err) == github.NotFound:
		case err != nil:
			return intent{}, err
		case extension == ".yml" || extension == ".yaml":
			return in.parseIntent(ctx, repo, name, data)
		default:
			return intent{text: clean(cmp.Or(prose(data), genericIntent), maxIntent)}, nil
		}
	}
	return intent{text: genericIntent}, nil
}

func prose(data []byte) string { return strings.TrimSpace(textfile.Text(data)) }

func (in *Intake) parseIntent(ctx context.Context, repo github.Repo, name string, data []byte) (intent, error) {
	var file intentFile
	if err := yamlfile.DecodeLoose(repo.String()+"/"+name, data, &file); err != nil {
		return intent{}, err
	}
	var b strings.Builder
	b.WriteString(file.Description)
	for i, rule := range file.Rules {
		fmt.Fprintf(&b, "\n\nRule %s: %s", cmp.Or(rule.ID, fmt.Sprint(i+1)), cmp.Or(rule.Context, rule.Description))
	}
	result := intent{text: clean(cmp.Or(strings.TrimSpace(b.String()), genericIntent), maxIntent)}

	for i, file := range file.Files {
		name := string(file)
		why := refuseContextFile(name)
		if i >= maxContextFiles {
			why = fmt.Sprintf("only the first %d are read", maxContextFiles)
		}
		if why == "" {
			data, err := in.GitHub.File(ctx, repo, name, "")
			switch cause := github.CauseOf(err); {
			case err == nil:
				result.text += "\n\nThe file " + name + ":\n" + clean(prose(data), maxContextFile)
				continue
			case cause != github.NotFound && cause != github.Invalid && cause != github.TooLarge:
				return intent{}, err
			default:
				why = string(cause)
			}
		}
		result.cautions = append(result.cautions, fmt.Sprintf("the context file %.100q was left out: %s", name, why))
	}
	return result, nil
}

// refuseContextFile says why a file must not reach a model, or "".
func refuseContextFile(name string) string {
	lower := strings.ToLower(name)
	hints := []string{"secret", "credential", "private", "token", "password", "/.env", "/.git/"}
	switch {
	case !fs.ValidPath(name):
		return "it is not a path inside the repository"
	case !slices.Contains([]string{".md", ".txt", ".yml", ".yaml", ".json", ".rst"}, path.Ext(lower)):
		return "it is not a .md, .txt, .yml, .yaml, .json or .rst file"
	case slices.ContainsFunc(hints, func(hint string) bool { return strings.Contains("/"+lower, hint) }):
		return "its name suggests a secret"
	}
	return ""
}
