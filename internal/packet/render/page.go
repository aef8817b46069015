package render

import (
	"iter"
	"strconv"

	"docket/internal/packet"
)

// A page is a markup in which a [document] is set. It escapes all that it is given.
type page interface {
	banner(packet.Banner)
	// cover holds the title, and lines that say what was reviewed.
	cover(title, subtitle string, lines [][]span)
	heading(level int, anchor, text string)
	paragraph(...span)
	notice(label, text string)
	list([][]span)
	table(head []string, rows iter.Seq[[]span])
	// charts draws, where the markup can, what the tables also say.
	charts(*packet.Packet)

	// finding wraps what body writes about one entry.
	finding(e *packet.Entry, body func())
	facts([]fact)
	prose(label, text string)
	code(language, text string)
}

// A span is a run of text on one line.
type span struct {
	text  string
	style style
	// link is an anchor or a URL that docket made.
	link string
}

type style uint8

const (
	outside style = iota
	// own is text from this package, which needs no escaping in Markdown.
	own
	strong
	mono
	rating
	// reference is a finding's short id.
	reference
)

type fact struct {
	label string
	value []span
}

func text(s string) span    { return span{text: s} }
func literal(s string) span { return span{text: s, style: own} }
func code(s string) span    { return span{text: s, style: mono} }
func number(n int) span     { return literal(strconv.Itoa(n)) }
func ref(id string) span    { return span{text: id, style: reference} }

// rowsOf makes a row of each item.
func rowsOf[T any](items []T, row func(T) []span) iter.Seq[[]span] {
	return func(yield func([]span) bool) {
		for _, item := range items {
			if !yield(row(item)) {
				return
			}
		}
	}
}
