package feed

import (
	"bufio"
	"bytes"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"docket/internal/vuln"
)

// errHeaderAgain is no fault: it is where two files were joined.
var errHeaderAgain = errors.New("the row repeats the header")

// epssColumns says how to read the rows below an EPSS header.
type epssColumns struct {
	rowsAbove                   int // the lines above the header, empty ones aside
	count                       int
	separator                   string
	id, probability, percentile int // percentile is -1 in the earliest files
}

// findEPSSHeader looks for a row that names the columns "cve" and "epss", and
// returns nil if there is none.
func findEPSSHeader(head []byte) *epssColumns {
	for i, line := range strings.FieldsFunc(strings.ToLower(string(head)), func(r rune) bool { return r == '\n' || r == '\r' }) {
		for _, separator := range []string{",", ";", "\t", "|"} {
			names := splitRow(line, separator)
			c := epssColumns{
				rowsAbove:   i,
				count:       len(names),
				separator:   separator,
				id:          slices.Index(names, "cve"),
				probability: slices.Index(names, "epss"),
				percentile:  slices.Index(names, "percentile"),
			}
			if c.id >= 0 && c.probability >= 0 {
				return &c
			}
		}
	}
	return nil
}

// readEPSS queues the rows of a file, and returns a fault of the whole file.
// Each line is split on its own, so that a stray quote costs only its row.
func (r *reader) readEPSS(file string, text io.Reader, columns *epssColumns) error {
	in := &sticky{in: text}
	lines := bufio.NewScanner(in)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		// A last line is whole only if the input ended properly.
		return scanLine(data, errors.Is(in.err, io.EOF))
	})
	filled, rows := 0, 0
	for number := 1; lines.Scan() && r.out.ctx.Err() == nil; number++ {
		line := lines.Text()
		if line != "" {
			filled++
		}
		if filled <= columns.rowsAbove+1 || strings.HasPrefix(line, "#") || strings.Trim(line, "\" \t"+columns.separator) == "" {
			continue
		}
		rows++
		switch forecast, err := columns.parse(line); {
		case errors.Is(err, errHeaderAgain):
		case err != nil:
			r.out.problem(place{file: file, line: number}, "", err)
		default:
			r.out.forecast(forecast)
		}
	}
	switch err := lines.Err(); {
	case errors.Is(err, bufio.ErrTooLong):
		return errors.New("a row is longer than 64 KiB, and the rest is not read")
	case err == nil && rows == 0:
		return errNoRecords
	default:
		return err
	}
}

// scanLine is [bufio.ScanLines] that also takes a lone CR as a line's end.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (c *epssColumns) parse(line string) (vuln.EPSS, error) {
	cells := splitRow(line, c.separator)
	if cells == nil {
		return vuln.EPSS{}, errors.New("the row has a stray quote")
	}
	for len(cells) > c.count && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > c.count || len(cells) <= max(c.id, c.probability, c.percentile) {
		return vuln.EPSS{}, fmt.Errorf("the row has %d cells where the header has %d", len(cells), c.count)
	}
	if strings.EqualFold(cells[c.id], "cve") {
		return vuln.EPSS{}, errHeaderAgain
	}
	forecast := vuln.EPSS{ID: vuln.CanonicalID(cells[c.id])}
	if !vuln.IsCVE(forecast.ID) || checkID(forecast.ID) != nil {
		return vuln.EPSS{}, fmt.Errorf("%.40q is not a CVE id", cells[c.id])
	}
	var err error
	if forecast.Probability, err = parseShare(cells[c.probability]); err == nil && c.percentile >= 0 {
		forecast.Percentile, err = parseShare(cells[c.percentile])
	}
	return forecast, err
}

// parseShare reads a number from 0 to 1, or a percentage.
func parseShare(cell string) (float64, error) {
	whole := 1.0
	number, isPercent := strings.CutSuffix(cell, "%")
	if isPercent {
		whole = 100
	}
	share, ok := parseNumber(strings.TrimSpace(number), whole)
	if !ok {
		return 0, fmt.Errorf("%.40q is not a number from 0 to 1", cell)
	}
	return share / whole, nil
}

// splitRow returns the trimmed cells of a line, or none if its quotes are broken.
func splitRow(line, separator string) []string {
	cells := strings.Split(line, separator)
	if strings.Contains(line, `"`) {
		row := csv.NewReader(strings.NewReader(line))
		row.Comma, row.TrimLeadingSpace = rune(separator[0]), separator != "\t"
		var err error
		if cells, err = row.Read(); err != nil {
			return nil
		}
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells
}
