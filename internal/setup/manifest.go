package setup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"

	"docket/internal/textfile"
)

const maxManifestSize = 1 << 20

// An ecosystem is a package registry, as OSV spells it.
type ecosystem string

const (
	goModules ecosystem = "Go"
	npm       ecosystem = "npm"
	pypi      ecosystem = "PyPI"
	crates    ecosystem = "crates.io"
	maven     ecosystem = "Maven"
	rubyGems  ecosystem = "RubyGems"
	packagist ecosystem = "Packagist"
)

// A manifest is what a package manager's file says about the project.
type manifest struct {
	file         string
	ecosystem    ecosystem
	names        []string // of the project itself, the plainest first
	dependencies []string // direct, and needed at run time
}

// readManifests returns the manifests in root, and why any could not be read.
func readManifests(root *os.Root) (manifests []manifest, skipped []error) {
	for _, format := range []struct {
		file      string
		ecosystem ecosystem
		parse     func([]byte) (manifest, error)
	}{
		{"go.mod", goModules, parseGoMod},
		{"Cargo.toml", crates, parseCargo},
		{"pyproject.toml", pypi, parsePyproject},
		{"requirements.txt", pypi, parseRequirements},
		{"pom.xml", maven, parsePOM},
		{"Gemfile", rubyGems, parseGemfile},
		{"composer.json", packagist, parseComposer},
		{"package.json", npm, parsePackageJSON}, // last: beside another, it usually holds the front end
	} {
		var m manifest
		text, err := readText(root, format.file)
		if err == nil {
			m, err = format.parse(text)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
		case err != nil:
			skipped = append(skipped, fmt.Errorf("read %s: %w", format.file, err))
		default:
			m.file, m.ecosystem = format.file, format.ecosystem
			m.names = wellFormed(m.names)
			m.dependencies = wellFormed(m.dependencies)
			manifests = append(manifests, m)
		}
	}
	return manifests, skipped
}

// readText returns a file as UTF-8. The root refuses a link that leads out of it.
func readText(root *os.Root, name string) ([]byte, error) {
	data, err := textfile.ReadIn(root, name, maxManifestSize)
	return []byte(strings.ToValidUTF8(textfile.Text(data), "\ufffd")), err
}

// wellFormed trims the names, and drops those that are then malformed.
func wellFormed(names []string) []string {
	for i, name := range names {
		names[i] = strings.TrimSpace(name)
	}
	return slices.DeleteFunc(names, isMalformed)
}

// isMalformed reports whether no registry would take name, as with "${name}".
func isMalformed(name string) bool {
	const longest = 100
	return name == "" || len(name) > longest || strings.ContainsFunc(name, func(r rune) bool {
		return !isAlphanumeric(r) && !strings.ContainsRune("-_./@~", r)
	})
}

func isAlphanumeric(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9'
}
