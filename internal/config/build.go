package config

import (
	"crypto/rand"
	"fmt"
	"os"
	"runtime/debug"
	"strings"
	"sync"
)

// Build identifies this docket's code, and so its rules: what one build concluded
// need not hold for another. It is the same on every machine for a build from a
// clean checkout, and goes by the program's file for any other.
func Build() string { return build() }

var build = sync.OnceValue(func() string {
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") && !strings.HasSuffix(info.Main.Version, "+dirty") {
		return info.Main.Version
	}
	if path, err := os.Executable(); err == nil {
		if file, err := os.Stat(path); err == nil {
			return fmt.Sprint(file.Size(), "@", file.ModTime().UnixNano())
		}
	}
	return rand.Text()
})
