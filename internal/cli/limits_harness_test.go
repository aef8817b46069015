package cli_test

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"docket/internal/testkit"
)

// memoryCap is how many MiB a command may take over input that is past a limit.
const memoryCap = 400

// capped runs a command under a cap on memory and time.
func (o *office) capped(mebibytes int, args ...string) (status int, printed string) {
	o.t.Helper()
	cmd := testkit.Cap(o.t, o.command(args...), mebibytes)
	cmd.Stdin = strings.NewReader(o.stdin)
	out, _ := cmd.CombinedOutput() // the status says how it ended
	return cmd.ProcessState.ExitCode(), string(out)
}

// wantLimit requires a capped command to fail, with a short message that names the limit.
func (o *office) wantLimit(limit string, args ...string) {
	o.t.Helper()
	o.wantLimitWithin(memoryCap, limit, args...)
}

func (o *office) wantLimitWithin(mebibytes int, limit string, args ...string) {
	o.t.Helper()
	status, printed := o.capped(mebibytes, args...)
	if status < 1 || status > 3 || !strings.Contains(printed, limit) || strings.Contains(printed, "goroutine ") || len(printed) > 16<<10 {
		o.t.Errorf("exit status %d, and %d bytes that should name %q:\n%.600s", status, len(printed), limit, printed)
	}
}

// numbered fills in a format for each number below count.
func numbered(format string, count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, format, i)
	}
	return text.String()
}

// An excess writes a file that is past some limit.
type excess func(o *office, name string)

func spelled(parts ...string) excess {
	return func(o *office, name string) { o.write(name, strings.Join(parts, "")) }
}

// huge pads a file's start to 600 MiB, with a hole that takes no disk.
func huge(start string) excess {
	return func(o *office, name string) {
		if err := os.Truncate(o.write(name, start), 600<<20); err != nil {
			o.t.Fatal(err)
		}
	}
}

func nested(start, end string) excess {
	return spelled(start, strings.Repeat("[", 100_000), strings.Repeat("]", 100_000), end)
}

// laughs is YAML whose aliases expand to a billion values.
func laughs() string {
	yaml := []byte("a0: &a0 [ha]\n")
	for i := range 9 {
		yaml = fmt.Appendf(yaml, "a%d: &a%[1]d [%s]\n", i+1, strings.Repeat(fmt.Sprintf("*a%d, ", i), 10))
	}
	return string(yaml)
}

// packedSpaces is gzip that unpacks to 1 GiB.
func packedSpaces(t *testing.T) string {
	t.Helper()
	var member bytes.Buffer
	fillWithSpaces(t, gzip.NewWriter(&member), 16)
	return strings.Repeat(member.String(), 64)
}

func gzipBomb(o *office, name string) { o.write(name, packedSpaces(o.t)) }

// zipBomb lists the same packed spaces under many names.
func zipBomb(o *office, name string) {
	var one, many bytes.Buffer
	w := zip.NewWriter(&one)
	entry, err := w.Create("record.json")
	if err != nil {
		o.t.Fatal(err)
	}
	fillWithSpaces(o.t, struct {
		io.Writer
		io.Closer
	}{entry, w}, 16)
	r, err := zip.NewReader(bytes.NewReader(one.Bytes()), int64(one.Len()))
	if err != nil {
		o.t.Fatal(err)
	}
	w = zip.NewWriter(&many)
	for i := range 64 {
		r.File[0].Name = fmt.Sprint(i, ".json")
		if err := w.Copy(r.File[0]); err != nil {
			o.t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		o.t.Fatal(err)
	}
	o.write(name, many.String())
}

func fillWithSpaces(t *testing.T, w io.WriteCloser, mebibytes int) {
	t.Helper()
	if _, err := w.Write(bytes.Repeat([]byte(" "), mebibytes<<20)); err != nil {
		t.Fatal(err)
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
}
