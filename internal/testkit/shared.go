// Package testkit holds what the tests of several packages need.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// ModuleRoot returns the folder that holds go.mod.
func ModuleRoot() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// SharedData returns the path of a file or folder in the optional set of real
// records, which lies in ../shared/data beside the checkout. It skips the test
// where that is absent.
func SharedData(t testing.TB, name string) string {
	t.Helper()
	path := filepath.Join(ModuleRoot(), "..", "shared", "data", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		t.Skipf("no real data: %v", err)
	}
	return path
}
