package textfile

import (
	"bytes"
	"errors"
)

// ErrUnmarked reports UTF-16 that does not say so, which is not guessed at.
var ErrUnmarked = errors.New("it looks like UTF-16 without a byte order mark; save it as UTF-8")

// Source returns a file of code as UTF-8 in lines that end in LF or CRLF, so that
// they have the numbers that an editor gives them. It returns data itself, having
// read one line of it, unless that is UTF-16 or its lines end in CR.
//
// Unlike [Text], it keeps a CR that stands among lines which end in LF.
func Source(data []byte) ([]byte, error) {
	if bytes.HasPrefix(data, []byte("\xff\xfe")) || bytes.HasPrefix(data, []byte("\xfe\xff")) {
		data = Decode(data)
	} else if startsWide(data) {
		return nil, ErrUnmarked
	}
	if endsLinesInCR(data) {
		data = []byte(WithLF(string(data)))
	}
	return data, nil
}

// startsWide reports whether data starts with ASCII text of two bytes a character.
func startsWide(data []byte) bool {
	const enough = 16
	if len(data) < enough {
		return false
	}
	for i := 0; i < enough; i += 2 {
		if nul, char := min(data[i], data[i+1]), max(data[i], data[i+1]); nul != 0 || char < '\t' || char > '~' {
			return false
		}
	}
	return true
}

// endsLinesInCR reports whether more lines end in a lone CR before the first LF
// than end in LF at all. An editor may have added an LF to the last one.
func endsLinesInCR(data []byte) bool {
	first, _, hasLF := bytes.Cut(data, []byte("\n"))
	if hasLF {
		first = bytes.TrimRight(first, "\r")
	}
	n := bytes.Count(first, []byte("\r"))
	return n > 0 && n > bytes.Count(data, []byte("\n"))
}

// IsBinary reports whether git would call a file binary if no attribute spoke of it.
func IsBinary(data []byte) bool {
	return bytes.IndexByte(data[:min(len(data), 8000)], 0) >= 0
}
