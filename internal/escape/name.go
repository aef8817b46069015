package escape

import "unicode/utf8"

// UTF8 returns a name that is valid UTF-8 as it is, and any other as [Terminal]
// spells it. JSON would store each stray byte as U+FFFD, so that the name would
// neither be found again nor be told from its neighbours.
func UTF8(name string) string {
	if utf8.ValidString(name) {
		return name
	}
	return Terminal(name)
}
