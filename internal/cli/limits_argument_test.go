package cli_test

import (
	"strings"
	"testing"
)

func TestWhatIsTypedPastALimitIsRefusedCheaply(t *testing.T) {
	t.Parallel()
	long := func(bytes int) string { return strings.Repeat("a", bytes+1) }
	for _, tt := range []struct {
		args        []string
		stdin, want string
	}{
		{args: []string{"note", "D-1", "-"}, stdin: long(64 << 10), want: "64 KiB"},
		{args: []string{"note", "D-1", "-"}, stdin: long(1 << 20), want: "1 MiB"},
		{args: []string{"reply", "D-1", "-"}, stdin: long(65_000), want: "65000 characters"},
		{args: []string{"disclosures", "add"}, stdin: long(4 << 20), want: "4 MiB"},
		{args: []string{"decide", "D-1", "out", long(500)}, want: "500 bytes"},
		{args: []string{"assign", "D-1", long(100)}, want: "100 bytes"},
		{args: []string{"token", "create", long(100)}, want: "100 bytes"},
		{args: []string{"inbox", numbered("w%d ", 65)}, want: "64 words"},
		{args: []string{"history", "--keywords", long(200)}, want: "200 characters"},
		{args: []string{"history", "--paths", long(1024)}, want: "1024 bytes"},
		{args: []string{"history", "--cap", "10001"}, want: "10000"},
	} {
		t.Run(tt.args[0]+" "+tt.want, func(t *testing.T) {
			t.Parallel()
			o := newOffice(t, "project: {name: gateway}")
			o.run(0, "import", o.write("report.md", "# A crash\n"))
			o.stdin = tt.stdin
			o.wantLimit(tt.want, tt.args...)
		})
	}
}
