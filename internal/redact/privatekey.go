package redact

import "strings"

const (
	keyLabel = "PRIVATE KEY"
	// maxLabelLead is the most text between BEGIN or END and keyLabel.
	maxLabelLead = len(" SSH2 ENCRYPTED ") + 8
	dashes       = alphabet("-")
	// keyMaterial is base64, with what JSON and URLs escape it by.
	keyMaterial = base64 + `\%`
)

// armoredKey finds a PEM, OpenSSH or PGP private key, however its lines are
// broken, quoted or escaped. Without its last line it ends where its material
// does. A first line with no material after it is only a mention, and stays.
func armoredKey(s string, literal span) span {
	lead := strings.Index(head(s[literal.end:], maxLabelLead+len(keyLabel)), keyLabel)
	if lead < 0 || !isLabelLead(s[literal.end:literal.end+lead]) {
		return span{}
	}
	start := dashes.skipBack(s, literal.start)
	bodyStart := armorEnd(s, literal.end+lead)
	body, _, labeled := strings.Cut(s[bodyStart:], keyLabel)
	material := materialLength(body)

	if end := strings.LastIndex(body, "END "); labeled && end >= 0 && isLabelLead(body[end:]) {
		if material > 0 || holdsKey(body[:end]) {
			return span{start, armorEnd(s, bodyStart+len(body))}
		}
	}
	if material == 0 {
		return span{}
	}
	return span{start, bodyStart + material}
}

func isLabelLead(s string) bool {
	return len(s) <= maxLabelLead && (upper + digits + " ").spells(s)
}

// armorEnd returns the end of the armor line whose keyLabel is at i.
func armorEnd(s string, i int) int {
	i += len(keyLabel)
	if strings.HasPrefix(s[i:], " BLOCK") {
		i += len(" BLOCK")
	}
	if strings.HasPrefix(s[i:], " ---") {
		i++
	}
	return i + dashes.skip(head(s[i:], len("-----")), 0)
}

// holdsKey reports whether what stands between a key's first and last lines is
// more than a sentence, a pattern or an ellipsis.
func holdsKey(body string) bool {
	for i := 0; i < len(body); i++ {
		end := alphanumeric.skip(body, i)
		if end-i >= 4 && looksEncoded(body[i:end]) {
			return true
		}
		i = end
	}
	return false
}

// looksEncoded reports whether a run of base64 is unlike a word.
func looksEncoded(run string) bool {
	return run != "" && (upper + digits + "=").occursIn(run[1:])
}

// puttyKey finds the private lines of a PuTTY key file.
func puttyKey(s string, literal span) span {
	start := space.skip(s, (digits+blank).skip(s, literal.end))
	body, _, _ := strings.Cut(s[start:], "Private-")
	return span{start, start + materialLength(body)}
}

// materialLength returns how much of s, from its start, is lines of key
// material with what may stand between them.
func materialLength(s string) int {
	const (
		// A full line may follow headers or a log's prefix.
		fullLine, farGap = 40, 160
		// A cut one must follow nothing but quoting.
		cutLine, nearGap = 16, 6
	)
	length, gap := 0, 0
	for i := space.skip(s, 0); i < len(s) && gap <= farGap; i = space.skip(s, i) {
		end := keyMaterial.skip(s, i)
		run := s[i:end]
		lastLine := length > 0 && !blank.has(byteAt(s, end)) && !alphabet("-_:").has(byteAt(s, end))
		if looksEncoded(run) && (len(run) >= fullLine || gap <= nearGap && (len(run) >= cutLine || lastLine)) {
			// A final backslash belongs to the quote that follows it.
			length, gap = alphabet(`\`).skipBack(s, end), 0
		} else {
			gap += max(len(run), 1)
		}
		i = max(end, i+1)
	}
	return length
}
