package setup

import (
	"bytes"
	"encoding/xml"
	"io"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/pelletier/go-toml/v2"
	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
)

func parseGoMod(text []byte) (manifest, error) {
	var m manifest
	file, err := modfile.ParseLax("go.mod", text, nil)
	if err != nil {
		return m, err
	}
	if file.Module != nil {
		modulePath := withoutMajorVersion(file.Module.Mod.Path)
		short, _, _ := strings.Cut(path.Base(modulePath), ".") // also of a path that is only a domain
		m.names = []string{short, modulePath}
	}
	for _, required := range file.Require {
		if !required.Indirect {
			m.dependencies = append(m.dependencies, withoutMajorVersion(required.Mod.Path))
		}
	}
	return m, nil
}

func withoutMajorVersion(modulePath string) string {
	prefix, _, _ := module.SplitPathVersion(modulePath)
	return prefix
}

func parsePackageJSON(text []byte) (manifest, error) {
	var file struct {
		Name         string            `json:"name"`
		Dependencies map[string]string `json:"dependencies"`
	}
	err := json.Unmarshal(text, &file, jsontext.AllowDuplicateNames(true))
	maps.DeleteFunc(file.Dependencies, func(name, version string) bool {
		return strings.HasPrefix(name, "@types/") || strings.HasPrefix(version, "workspace:") || strings.HasPrefix(version, "file:")
	})
	return manifest{names: []string{file.Name}, dependencies: sortedKeys(file.Dependencies)}, err
}

func parseComposer(text []byte) (manifest, error) {
	var file struct {
		Name    string            `json:"name"`
		Require map[string]string `json:"require"`
	}
	err := json.Unmarshal(text, &file, jsontext.AllowDuplicateNames(true))
	// A name without a vendor is PHP itself, or one of its extensions.
	maps.DeleteFunc(file.Require, func(name, _ string) bool { return !strings.Contains(name, "/") })
	return manifest{names: []string{file.Name}, dependencies: sortedKeys(file.Require)}, err
}

func parseCargo(text []byte) (manifest, error) {
	var file struct {
		Package      struct{ Name string }
		Dependencies map[string]any // a version, or a table
		Workspace    struct{ Dependencies map[string]any }
	}
	err := toml.Unmarshal(text, &file)
	m := manifest{names: []string{file.Package.Name}}
	declared := file.Dependencies
	if len(declared) == 0 {
		declared = file.Workspace.Dependencies
	}
	for _, name := range sortedKeys(declared) {
		details, _ := declared[name].(map[string]any)
		if published, renamed := details["package"].(string); renamed {
			name = published
		}
		if details["path"] == nil {
			m.dependencies = append(m.dependencies, name)
		}
	}
	return m, err
}

func parsePyproject(text []byte) (manifest, error) {
	var file struct {
		Project struct {
			Name         string
			Dependencies []string
		}
		Tool struct {
			Poetry struct {
				Name         string
				Dependencies map[string]any // a version, or a table
			}
		}
	}
	err := toml.Unmarshal(text, &file)
	m := manifest{
		names:        []string{file.Project.Name, file.Tool.Poetry.Name},
		dependencies: sortedKeys(file.Tool.Poetry.Dependencies),
	}
	for _, requirement := range file.Project.Dependencies {
		m.dependencies = append(m.dependencies, requirementName(requirement))
	}
	return m, err
}

// parseRequirements leaves out what a lock tool says another package pulled in:
// it follows each such line with "# via", and names no input file (-r) there.
func parseRequirements(text []byte) (manifest, error) {
	var names []string
	indirect := map[string]bool{}
	for line := range strings.Lines(string(text)) {
		comment, isComment := strings.CutPrefix(strings.TrimSpace(line), "#")
		if name := requirementName(line); name != "" {
			names = append(names, name)
		}
		if !isComment || len(names) == 0 {
			continue
		}
		switch last := names[len(names)-1]; {
		case strings.Contains(comment, " -r ") || strings.Contains(comment, "(pyproject.toml)") || strings.Contains(comment, "(setup."):
			indirect[last] = false
		case strings.HasPrefix(comment, " via"):
			indirect[last] = true
		}
	}
	return manifest{dependencies: slices.DeleteFunc(names, func(name string) bool { return indirect[name] })}, nil
}

// requirementName returns the package of a line such as "flask[async]>=3", and
// "" for a comment, an option, a path or a URL.
func requirementName(line string) string {
	line = strings.TrimSpace(line)
	if end := strings.IndexAny(line, " \t[(<>=!~;@#"); end >= 0 {
		line = line[:end]
	}
	if line == "" || !isAlphanumeric(rune(line[0])) || strings.ContainsAny(line, "/:") {
		return ""
	}
	return strings.ToLower(line)
}

func parsePOM(text []byte) (manifest, error) {
	var file struct {
		Artifact     string `xml:"artifactId"`
		Dependencies []struct {
			Artifact string `xml:"artifactId"`
			Scope    string `xml:"scope"`
		} `xml:"dependencies>dependency"`
	}
	decoder := xml.NewDecoder(bytes.NewReader(text))
	decoder.Entity = xml.HTMLEntity
	// The text is UTF-8 by now, whatever its first line declares.
	decoder.CharsetReader = func(_ string, r io.Reader) (io.Reader, error) { return r, nil }
	err := decoder.Decode(&file)
	m := manifest{names: []string{strings.TrimSuffix(strings.TrimSpace(file.Artifact), "-parent")}}
	for _, dependency := range file.Dependencies {
		if strings.TrimSpace(dependency.Scope) != "test" {
			m.dependencies = append(m.dependencies, strings.TrimSpace(dependency.Artifact))
		}
	}
	return m, err
}

// parseGemfile reads the usual lines of a Gemfile, which is a program and is
// never run.
func parseGemfile(text []byte) (manifest, error) {
	var m manifest
	devGroupEnd := "" // the line that closes the development group being read
	for line := range strings.Lines(string(text)) {
		code, _, _ := strings.Cut(line, "#")
		code = strings.TrimRight(code, " \t\r\n")
		words := strings.FieldsFunc(code, func(r rune) bool { return !isAlphanumeric(r) && !strings.ContainsRune("-_.", r) })
		switch {
		case devGroupEnd != "":
			if code == devGroupEnd {
				devGroupEnd = ""
			}
		case len(words) < 2:
		case words[0] == "group" && isDevelopment(words):
			indent, _, _ := strings.Cut(code, "group")
			devGroupEnd = indent + "end"
		case words[0] == "gem" && !isDevelopment(words[2:]):
			m.dependencies = append(m.dependencies, words[1])
		}
	}
	return m, nil
}

func isDevelopment(groups []string) bool {
	return (slices.Contains(groups, "development") || slices.Contains(groups, "test")) && !slices.Contains(groups, "production")
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }
