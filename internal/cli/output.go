package cli

import (
	"bufio"
	"io"
	"strings"

	"github.com/dustin/go-humanize"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/redact"
	"docket/internal/term"
)

// warn prints a problem, which may hold outside text.
func (a *app) warn(message string) {
	a.diag.Printf("%s %s", a.diag.Paint(term.Bad, "docket:"), escape.Terminal(redact.Secrets(message)))
}

// remark prints something that is neither a result nor a problem.
func (a *app) remark(format string, args ...any) {
	if !a.json {
		a.diag.Printf(format, args...)
	}
}

// A step is a command that a person might type next, without "docket".
type step struct{ command, purpose string }

// suggest prints the next commands to type, with this one's -C and --config.
func (a *app) suggest(steps ...step) {
	if a.json || len(steps) == 0 {
		return
	}
	program := "docket"
	if a.dir != "" {
		program += " -C " + shellWord(a.dir)
	}
	if a.configFile != "" {
		program += " --config " + shellWord(a.configFile)
	}
	rows := make([][]string, len(steps))
	for i, s := range steps {
		rows[i] = []string{"", a.diag.Paint(term.Command, program+" "+s.command), a.diag.Paint(term.Faint, "# "+s.purpose)}
	}
	rows[0][0] = "next:"
	a.diag.Blank()
	for _, line := range term.Align(rows) {
		a.diag.Printf("%s", strings.TrimRight(line, " ")) // a command that was cut to fit could not be pasted
	}
}

// shellWord quotes text so that it can be pasted into a shell.
func shellWord(text string) string {
	text = escape.Line(text)
	if text != "" && !strings.ContainsAny(text, " !\"#$&'()*;<>?[\\]^`{|}~") {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// emit writes each value as one line of JSON.
func emit[T any](w io.Writer, values ...T) error {
	buffered := bufio.NewWriter(w)
	encoder := jsontext.NewEncoder(buffered, jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	for _, value := range values {
		if err := json.MarshalEncode(encoder, value); err != nil {
			return err
		}
	}
	return buffered.Flush()
}

// number writes a count with its thousands separated.
func number(n int) string { return humanize.Comma(int64(n)) }

// tallyLine counts the cases of a kind, or of all, in each state that has any.
func tallyLine(tally cases.Tally, kind cases.Kind) string {
	var parts []string
	for _, state := range cases.States() {
		if n := tally.Count(kind, state); n > 0 || state == cases.Open {
			parts = append(parts, number(n)+" "+string(state))
		}
	}
	return strings.Join(parts, ", ")
}
