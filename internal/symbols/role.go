package symbols

import (
	"bytes"
	"path"
	"slices"
	"strings"

	"docket/internal/textfile"
)

// A Role is what a file is for.
type Role string

// The roles. Only Source is the project's own shipped code.
const (
	Source        Role = "source"
	Test          Role = "test"
	Example       Role = "example"
	Documentation Role = "documentation"
	Vendored      Role = "vendored"
	Generated     Role = "generated"
)

// RoleOf tells a file's role from its slash-separated path. The outermost
// folder that has a role decides, and failing that the file's name.
func RoleOf(file string) Role {
	dir, name := path.Split(file)
	inPackage := false
	for folder := range strings.SplitSeq(strings.ToLower(dir), "/") {
		role := folderRole(folder)
		// Java packages such as com.example are folders too.
		if role != Source && (role != Example || !inPackage) {
			return role
		}
		inPackage = folder == "com" || folder == "org" || folder == "net"
	}
	return nameRole(name)
}

// RoleOfFile is RoleOf, and also knows minified scripts, and believes a notice
// at the top of the content that a program wrote it.
func RoleOfFile(file string, content []byte) Role {
	role := RoleOf(file)
	if role == Source && (saysGenerated(content) || LanguageOf(file) == JavaScript && isMinified(content)) {
		return Generated
	}
	return role
}

func folderRole(folder string) Role {
	switch folder {
	case "vendor", "vendored", "_vendor", "node_modules", "bower_components", "third_party", "third-party",
		"thirdparty", "3rdparty", "site-packages", "deps", "godeps":
		return Vendored
	case "test", "tests", "__tests__", "testdata", "testsuite", "spec", "specs", "e2e", "fixtures", "mocks",
		"__mocks__", "fuzz", "fuzzing", "benches", "benchmarks", "unittests":
		return Test
	case "example", "examples", "sample", "samples", "demo", "demos":
		return Example
	case "doc", "docs", "documentation":
		return Documentation
	case "generated", "__generated__", "dist":
		return Generated
	}
	if hasSuffix(folder, "-tests", "_tests") {
		return Test
	}
	return Source
}

func nameRole(name string) Role {
	lower := strings.ToLower(name)
	ext := path.Ext(lower)
	stem := strings.TrimSuffix(lower, ext)
	cased := strings.TrimSuffix(name, path.Ext(name))
	switch {
	case hasSuffix(stem, ".pb", ".pb.gw", "_pb2", "_pb2_grpc", "_pb", ".min", "-min", ".gen", "_gen", "_generated", ".generated"),
		strings.HasPrefix(stem, "zz_generated"):
		return Generated
	case stem == "test", stem == "tests", stem == "conftest", strings.HasPrefix(stem, "test_"),
		hasSuffix(stem, "_test", "_tests", "_unittest", ".test", ".spec"),
		ext == ".rb" && hasSuffix(stem, "_spec"),
		ext == ".sol" && hasSuffix(stem, ".t"),
		(ext == ".java" || ext == ".php") && hasSuffix(cased, "Test", "Tests", "TestCase"):
		return Test
	case slices.Contains([]string{".md", ".markdown", ".rst", ".adoc", ".pod"}, ext),
		(ext == "" || ext == ".txt") && slices.Contains([]string{"readme", "changelog", "changes", "news", "license", "release-notes"}, stem):
		return Documentation
	}
	return Source
}

func hasSuffix(s string, suffixes ...string) bool {
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(s, suffix) })
}

// IsText reports whether a file is to be read as text. Code is, even with a NUL in it.
func IsText(file string, content []byte) bool {
	return !textfile.IsBinary(content) || LanguageOf(file) != Unknown
}

// noticeReach is how far into a file a generator's notice is looked for, in
// bytes. It leaves room for a licence above it.
const noticeReach = 2048

// isMinified reports whether a large script has lines that no person wrote.
func isMinified(content []byte) bool {
	const longLine = 300 // on average
	return len(content) > noticeReach && len(content)/(1+bytes.Count(content, []byte{'\n'})) > longLine
}

func saysGenerated(content []byte) bool {
	top := content[:min(len(content), noticeReach)]
	if !bytes.Contains(top, []byte("nerated")) && !bytes.Contains(top, []byte("NERATED")) {
		return false // nearly always, and far sooner than below
	}
	for line := range bytes.Lines(bytes.ToLower(top)) {
		line = bytes.TrimLeft(line, " \t\ufeff")
		if len(line) == 0 || !strings.ContainsRune("/*#", rune(line[0])) {
			continue
		}
		has := func(s string) bool { return bytes.Contains(line, []byte(s)) }
		if has("@generated") || has("generated") && (has("do not edit") || has("this file") && has("auto")) {
			return true
		}
	}
	return false
}

// InlineTests returns the offset of the test module that ends a Rust file, or
// the length of src if it has none.
func InlineTests(lang Language, src []byte) int {
	const marker = "\n#[cfg(test)]"
	for at := 0; lang == Rust && at < len(src); {
		at = through(src, at, marker)
		item := bytes.TrimPrefix(bytes.TrimLeft(src[at:], " \t\r\n"), []byte("pub "))
		if hasPrefix(item, "mod ") && bytes.HasSuffix(bytes.TrimSpace(item[:lineLength(item)]), []byte("{")) {
			return at - len(marker)
		}
	}
	return len(src)
}
