// Package export writes cases for other tools: as CSV, as JSON Lines, and as an
// OpenVEX document. Each format holds one case in memory at a time.
package export

import (
	"bufio"
	"fmt"
	"io"
	"iter"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
)

const bufferSize = 64 << 10

// A Subject says what a VEX document is about. The other formats ignore it.
type Subject struct {
	// Product is a package URL, or another absolute URI.
	Product string
	Author  string
	Issued  time.Time
}

// An Account says what became of the cases of an export.
type Account struct {
	Written int `json:"written"`
	// Unjustified counts the cases that are out of scope or invalid, but have no VEX
	// statement because nobody has said why the product is not affected.
	Unjustified int `json:"unjustified"`
	// Skipped counts the others of which VEX has nothing to say.
	Skipped int `json:"skipped"`
}

// A Format is one way to write cases.
type Format struct {
	Name, Extension, MediaType string

	aliases []string
	start   func(io.Writer, Subject) (encoder, error)
}

// An encoder writes one document.
type encoder interface {
	add(cases.JSON, *Account) error
	finish(Account) error
}

// Formats lists them, the default first.
func Formats() []Format {
	return []Format{
		{"jsonl", "jsonl", "application/jsonl", []string{"json", "ndjson"}, startLines},
		{"csv", "csv", "text/csv; charset=utf-8", nil, startTable},
		{"openvex", "openvex.json", "application/json", []string{"vex"}, startVEX},
	}
}

// ParseFormat returns the format with a name, in any letter case.
func ParseFormat(word string) (Format, error) {
	name := strings.ToLower(word)
	for _, f := range Formats() {
		if name == f.Name || slices.Contains(f.aliases, name) {
			return f, nil
		}
	}
	return Format{}, cases.Refuse("%.40q is not a format: use jsonl, csv or openvex", word)
}

// FormatOf returns the format that a file's name calls for, or else the default.
func FormatOf(path string) Format {
	for _, f := range Formats() {
		if strings.HasSuffix(strings.ToLower(path), f.Extension) {
			return f
		}
	}
	return Formats()[0]
}

// Write writes the cases. If it refuses, it has written nothing.
func (f Format) Write(w io.Writer, all iter.Seq2[cases.JSON, error], subject Subject) (account Account, err error) {
	buffered := bufio.NewWriterSize(w, bufferSize)
	e, err := f.start(buffered, subject)
	if err != nil {
		return account, err
	}
	for c, err := range all {
		if err == nil {
			err = e.add(c, &account)
		}
		if err != nil {
			return account, err
		}
	}
	if err := e.finish(account); err != nil {
		return account, err
	}
	return account, buffered.Flush()
}

// lines writes each case whole, as it is stored.
type lines struct{ out io.Writer }

func startLines(w io.Writer, _ Subject) (encoder, error) { return lines{w}, nil }

func (l lines) add(stored cases.JSON, account *Account) error {
	account.Written++
	_, err := fmt.Fprintf(l.out, "%s\n", []byte(stored))
	return err
}

func (lines) finish(Account) error { return nil }
