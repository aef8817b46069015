package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// headroom is the MiB that a cap allows for what differs between machines and
// runs: the stacks of threads, and garbage that is yet to be collected.
const headroom = 256

// Cap has a command run with so many MiB of memory and some headroom, and with 20
// seconds of CPU, which unlike wall time does not depend on what else the machine does.
// It skips the test where that cannot be enforced.
func Cap(t testing.TB, cmd *exec.Cmd, mebibytes int) *exec.Cmd {
	t.Helper()
	if runtime.GOOS != "linux" {
		t.Skip("only Linux enforces the cap on memory")
	}
	script := fmt.Sprintf(`ulimit -d %d && ulimit -t 20 && exec "$@"`, (mebibytes+headroom)<<10)
	cmd.Path, cmd.Args = "/bin/sh", append([]string{"sh", "-c", script, "sh", cmd.Path}, cmd.Args[1:]...)
	return cmd
}

// UnderCap runs a test's body in a process of its own, under [Cap]. With the
// race detector, whose own memory fits under no cap, it just runs the body.
func UnderCap(t *testing.T, mebibytes int, body func()) {
	t.Helper()
	const marker, finished = "DOCKET_TEST_UNDER_CAP", "finished under the cap"
	if raceDetector || os.Getenv(marker) == t.Name() {
		body()
		t.Log(finished)
		return
	}
	only := "^" + strings.ReplaceAll(regexp.QuoteMeta(t.Name()), "/", "$/^") + "$"
	cmd := exec.CommandContext(t.Context(), os.Args[0], "-test.v", "-test.run", only) //nolint:gosec // it is this test binary
	cmd.Env = append(os.Environ(), marker+"="+t.Name())
	if out, err := Cap(t, cmd, mebibytes).CombinedOutput(); err != nil || !strings.Contains(string(out), finished) {
		t.Errorf("with %d MiB: %v\n%.2000s", mebibytes, err, out)
	}
}
