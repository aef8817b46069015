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

// epssColumns says how to read the rows below an EPSS header.
type epssColumns struct {
	headerLine, count           int
	separator                   string
	id, probability, percentile int // percentile is -1 in the earliest files
}

// findEPSSHeader looks for a row that names the columns "cve" and "epss".
func findEPSSHeader(head []byte) (epssColumns, bool) {
	if startsAsRecords(head) {
		return epssColumns{}, false
	}
	for i, line := range strings.FieldsFunc(strings.ToLower(string(head)), func(r rune) bool { return r == '\n' || r == '\r' }) {
		for _, separator := range []string{",", ";", "\t", "|"} {
			names := splitRow(line, separator)
			c := epssColumns{
				headerLine:  i,
				count:       len(names),
				separator:   separator,
				id:          slices.Index(names, "cve"),
				probability: slices.Index(names, "epss"),
				percentile:  slices.Index(names, "percentile"),
			}
			if c.id >= 0 && c.probability >= 0 {
				return c, true
			}
		}
	}
	return epssColumns{}, false
}

// readEPSS queues the rows of a file, and returns a fault of the whole file.
// Each line is split on its own, so that a stray quote costs only its row.
func (r *reader) readEPSS(file string, text io.Reader, columns epssColumns) error {
	in := &sticky{in: text}
	lines := bufio.NewScanner(in)
	lines.Split(func(data []byte, _ bool) (int, []byte, error) {
		// A last line is whole only if the input ended properly.
		return scanLine(data, errors.Is(in.err, io.EOF))
	})
	filled := 0
	for number := 1; lines.Scan() && r.out.ctx.Err() == nil; number++ {
		line := lines.Text()
		if line != "" {
			filled++
		}
		if filled <= columns.headerLine+1 || strings.HasPrefix(line, "#") || strings.Trim(line, "\" \t"+columns.separator) == "" {
			continue
		}
		switch forecast, err := columns.parse(line); {
		case forecast.ID == "cve": // the header again, where files were joined
		case err != nil:
			r.out.problem(place{file: file, line: number}, "", err)
		default:
			r.out.forecast(forecast)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return errors.New("a row is longer than 64 KiB, and the rest is not read")
	}
	return lines.Err()
}

// scanLine is [bufio.ScanLines] that also takes a lone CR as a line's end.
func scanLine(data []byte, atEOF bool) (int, []byte, error) {
	if i := bytes.IndexAny(data, "\r\n"); i >= 0 && i+1 < len(data) && data[i] == '\r' && data[i+1] != '\n' {
		return i + 1, data[:i], nil
	}
	return bufio.ScanLines(data, atEOF)
}

func (c epssColumns) parse(line string) (vuln.EPSS, error) {
	cells := splitRow(line, c.separator)
	for len(cells) > c.count && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	if len(cells) > c.count || len(cells) <= max(c.id, c.probability, c.percentile) {
		return vuln.EPSS{}, fmt.Errorf("the row has %d cells where the header has %d", len(cells), c.count)
	}
	if strings.EqualFold(cells[c.id], "cve") {
		return vuln.EPSS{ID: "cve"}, nil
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
