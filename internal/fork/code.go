package fork

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"sort"

	"docket/internal/patch"
	"docket/internal/symbols"
)

// A symbol stands for the spelling of a token. Its lowest bits hold the token's kind.
type symbol uint32

const (
	kindMask symbol = 3

	operatorKind symbol = 0
	wordKind     symbol = 1
	stringKind   symbol = 2
	numberKind   symbol = 3
)

func (s symbol) kind() symbol { return s & kindMask }

// renamable reports whether a fork may respell the token without changing what
// the code does: a name, or the text of a message.
func (s symbol) renamable() bool { return s.kind() == wordKind || s.kind() == stringKind }

// code is a file without what a formatter may change: layout, comments,
// separators, braces, the style of quotes, and the case of names.
type code struct {
	path    string
	content []byte
	symbols []symbol
	spans   []span // of each symbol, in content
	words   table[symbol]
}

// A span is a half-open range.
type span struct{ start, end int }

func (s span) len() int { return s.end - s.start }

// widen adds a margin on both sides, within 0 and limit.
func (s span) widen(margin, limit int) span {
	return span{min(max(0, s.start-margin), limit), max(0, min(limit, s.end+margin))}
}

func parse(path string, content []byte) *code {
	lang := symbols.LanguageOf(path)
	c := &code{path: path, content: content}
	c.symbols, c.spans = make([]symbol, 0, len(content)/6), make([]span, 0, len(content)/6)
	lexer := symbols.NewLexer(lang, content[:symbols.InlineTests(lang, content)], 0)
	for token := new(symbols.Token); lexer.Next(token); {
		if s, ok := symbolOf(token); ok {
			c.symbols, c.spans = append(c.symbols, s), append(c.spans, span{token.Offset, token.End()})
			if s.renamable() {
				c.words.add(s)
			}
		}
	}
	return c
}

func symbolOf(token *symbols.Token) (symbol, bool) {
	switch text := token.Text; token.Kind {
	case symbols.Word:
		return hashFolded(text) | wordKind, true
	case symbols.Number:
		return hashFolded(text) | numberKind, true
	case symbols.String:
		return hashText(bytes.Trim(text, "\"'`")) | stringKind, true
	case symbols.Operator:
		return hashText(text), len(text) > 1 || bytes.IndexByte([]byte(`;,{}\`), text[0]) < 0
	default:
		return 0, false
	}
}

// The constants of FNV-1a.
const (
	hashBasis symbol = 2166136261
	hashPrime symbol = 16777619
)

// hashFolded makes max_size, maxSize and MAX_SIZE one name.
func hashFolded(text []byte) symbol {
	h := hashBasis
	for _, b := range text {
		if b != '_' {
			h = (h ^ symbol(b|0x20)) * hashPrime
		}
	}
	return h << 2
}

// hashText ignores carriage returns, which a checkout may add to a long string.
func hashText(text []byte) symbol {
	h := hashBasis
	for _, b := range text {
		if b != '\r' {
			h = (h ^ symbol(b)) * hashPrime
		}
	}
	return h << 2
}

// A gram stands for a run of symbols.
type gram uint32

func gramOf(run []symbol) gram {
	h := hashBasis
	for _, s := range run {
		h = (h ^ s) * hashPrime
		h ^= h >> 15
	}
	return gram(h)
}

// grams returns the gram that starts at each position.
func grams(sequence []symbol, length int) []gram {
	all := make([]gram, max(0, len(sequence)-length+1))
	for i := range all {
		all[i] = gramOf(sequence[i : i+length])
	}
	return all
}

func cut(sequence []symbol, s span) []symbol { return sequence[s.start:s.end] }

// An edit replaces some tokens by others.
type edit struct{ old, new span }

// diff compares two sequences as files of one symbol a line, and joins the edits
// that have fewer than gap symbols between them.
func diff(before, after []symbol, gap int) []edit {
	var edits []edit
	for _, e := range patch.Diff(asLines(before), asLines(after)) {
		next := edit{span{e.Old.Line - 1, e.Old.Line - 1 + e.Old.Lines}, span{e.New.Line - 1, e.New.Line - 1 + e.New.Lines}}
		if last := len(edits) - 1; last >= 0 && next.old.start-edits[last].old.end < gap && edits[last].size() < maxEdit {
			edits[last].old.end, edits[last].new.end = next.old.end, next.new.end
		} else {
			edits = append(edits, next)
		}
	}
	return edits
}

func (e edit) size() int { return max(e.old.len(), e.new.len()) }

func asLines(sequence []symbol) []byte {
	text := make([]byte, 0, 9*len(sequence))
	var raw [4]byte
	for _, s := range sequence {
		binary.BigEndian.PutUint32(raw[:], uint32(s))
		text = append(hex.AppendEncode(text, raw[:]), '\n')
	}
	return text
}

// Limits on the text of a [Place].
const (
	maxPlaceLines = 8
	maxLineBytes  = 200
)

// place returns the lines that hold some tokens. For none it returns the lines on
// both sides of the gap.
func (c *code) place(tokens span) Place {
	if tokens.len() <= 0 {
		tokens = tokens.widen(1, len(c.spans))
	}
	if tokens.len() <= 0 {
		return Place{Path: c.path, Line: 1}
	}
	first, last := c.spans[tokens.start].start, c.spans[tokens.end-1].end
	start := bytes.LastIndexByte(c.content[:first], '\n') + 1
	var locator symbols.Locator
	locator.Reset(symbols.LanguageOf(c.path), c.content)
	place := Place{Path: c.path, Line: 1 + bytes.Count(c.content[:start], []byte("\n")), Function: string(locator.FunctionAt(first))}
	for line := range bytes.Lines(c.content[start:]) {
		if start >= last || len(place.Text) == maxPlaceLines {
			break
		}
		start += len(line)
		line = bytes.TrimRight(line[:min(len(line), maxLineBytes)], " \t\r\n")
		place.Text = append(place.Text, string(bytes.ToValidUTF8(line, []byte("\uFFFD"))))
	}
	return place
}

// spelling returns the text of a token.
func (c *code) spelling(token int) []byte { return c.content[c.spans[token].start:c.spans[token].end] }

// excerpt returns the text of some tokens, cut short.
func (c *code) excerpt(tokens span) []byte {
	text := c.content[c.spans[tokens.start].start:c.spans[tokens.end-1].end]
	return bytes.ToValidUTF8(text[:min(len(text), maxLineBytes)], nil)
}

// tokenOnLine returns the first token on or after a line.
func (c *code) tokenOnLine(number int) int {
	offset := 0
	for line := range bytes.Lines(c.content) {
		if number--; number <= 0 {
			break
		}
		offset += len(line)
	}
	return sort.Search(len(c.spans), func(i int) bool { return c.spans[i].end > offset })
}
