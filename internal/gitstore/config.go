package gitstore

import (
	"fmt"
	"slices"
	"strings"
)

// A Remote is a URL that the repository's configuration names. It is outside
// text and may hold credentials.
type Remote struct{ Name, URL string }

// settings are all that is taken from a repository's configuration.
type settings struct {
	hashSize int
	reftable bool
	partial  bool
	workTree string
	remotes  []Remote
}

// parseConfig reads git's configuration syntax. Includes are not followed.
func parseConfig(text string) (settings, error) {
	s := settings{hashSize: sha1Size}
	text = strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")
	var section, subsection string
	for {
		var ok bool
		switch text = strings.TrimLeft(text, " \t\r\n"); {
		case text == "":
			return s, nil
		case text[0] == '#' || text[0] == ';':
			_, text, _ = strings.Cut(text, "\n")
			continue
		case text[0] == '[':
			section, subsection, text, ok = cutSection(text[1:])
		default:
			var key, value string
			key, value, text, ok = cutSetting(text)
			if err := s.set(section, subsection, key, value); err != nil {
				return s, err
			}
		}
		if !ok {
			return s, corrupt("config is not in git's syntax")
		}
	}
}

func (s *settings) set(section, subsection, key, value string) error {
	word := strings.ToLower(value)
	switch name := section + "." + key; name {
	case "core.repositoryformatversion":
		return oneOf(name, word, "0", "1")
	case "core.worktree":
		s.workTree = value
	case "extensions.objectformat":
		if word == "sha256" {
			s.hashSize = sha256Size
		}
		return oneOf(name, word, "sha1", "sha256")
	case "extensions.refstorage":
		s.reftable = word == "reftable"
		return oneOf(name, word, "files", "reftable")
	case "extensions.partialclone":
		s.partial = true
	case "remote.promisor":
		s.partial = s.partial || !slices.Contains([]string{"false", "no", "off", "0", ""}, word)
	case "remote.url":
		s.remotes = append(s.remotes, Remote{subsection, value})
	}
	return nil
}

func oneOf(name, value string, known ...string) error {
	if !slices.Contains(known, value) {
		return fmt.Errorf("config sets %s to %.40q, a format that docket does not read", name, value)
	}
	return nil
}

// cutName cuts a section or key name from text and lowers its case.
func cutName(text string) (name, rest string) {
	rest = strings.TrimLeft(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-.")
	return strings.ToLower(text[:len(text)-len(rest)]), strings.TrimLeft(rest, " \t")
}

// cutSection cuts a header, of which the opening bracket is already gone.
func cutSection(text string) (section, subsection, rest string, ok bool) {
	section, rest = cutName(text)
	if rest, ok = strings.CutPrefix(rest, "]"); ok {
		section, subsection, _ = strings.Cut(section, ".")
		return section, subsection, rest, true
	}
	if rest, ok = strings.CutPrefix(rest, `"`); !ok {
		return "", "", "", false
	}
	var name []byte
	for i := 0; i < len(rest)-1 && rest[i] != '\n'; i++ {
		switch rest[i] {
		case '"':
			return section, string(name), rest[i+2:], rest[i+1] == ']'
		case '\\':
			i++
		}
		name = append(name, rest[i])
	}
	return "", "", "", false
}

func cutSetting(text string) (key, value, rest string, ok bool) {
	key, rest = cutName(text)
	if rest, ok = strings.CutPrefix(rest, "="); !ok {
		return key, "true", rest, key != ""
	}
	value, rest, ok = cutValue(strings.TrimLeft(rest, " \t"))
	return key, value, rest, ok
}

func cutValue(text string) (value, rest string, ok bool) {
	var out []byte
	var quoted bool
	var i, kept int // kept leaves out trailing space that is not quoted
	for ; i < len(text) && text[i] != '\n' && (quoted || text[i] != '#' && text[i] != ';'); i++ {
		switch c := text[i]; {
		case c == '"':
			quoted = !quoted
		case c == '\\' && i+1 < len(text):
			i++
			if n := strings.IndexByte(`ntb"\`, text[i]); n >= 0 {
				out = append(out, "\n\t\b\"\\"[n])
			}
		default:
			if out = append(out, c); !quoted && (c == ' ' || c == '\t') {
				continue
			}
		}
		kept = len(out)
	}
	return string(out[:kept]), text[i:], !quoted
}
