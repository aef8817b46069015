package textfile

import (
	"io"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// decoder yields UTF-8 without a byte order mark. It guesses no encoding: bytes
// that are not UTF-8 pass unchanged, for each format to refuse or replace.
func decoder() transform.Transformer { return unicode.BOMOverride(transform.Nop) }

// NewReader decodes a stream of UTF-8, or of UTF-16 with a byte order mark.
func NewReader(r io.Reader) io.Reader { return transform.NewReader(r, decoder()) }

// Decode is [NewReader] for bytes in memory.
func Decode(data []byte) []byte {
	text, _, _ := transform.Bytes(decoder(), data) // the decoder has no errors
	return text
}

// Text is [Decode] with every line ended by LF.
func Text(data []byte) string { return WithLF(string(Decode(data))) }

// WithLF replaces the line ends CRLF and CR by LF.
func WithLF(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// Canonical gives one spelling to texts that look alike: it composes accents and
// makes no-break spaces plain. It is for comparing texts, not for storing them,
// since such a difference can be what a report is about.
func Canonical(text string) string {
	return strings.ReplaceAll(norm.NFC.String(text), "\u00a0", " ")
}

// Keyword returns a word from a fixed set, such as a state or a severity, in lower
// case and without what typing adds: full-width letters, spaces, a final period.
func Keyword(text string) string {
	return strings.ToLower(strings.TrimSuffix(strings.TrimSpace(norm.NFKC.String(text)), "."))
}
