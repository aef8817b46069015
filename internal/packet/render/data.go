package render

import (
	"bufio"
	"cmp"
	"encoding/csv"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/packet"
	"docket/internal/sarif"
	"docket/internal/vuln"
)

// This file holds the formats that programs read.

func writeJSON(w *bufio.Writer, p *packet.Packet) error {
	return json.MarshalEncode(jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true)), p, json.Deterministic(true))
}

type column struct {
	name  string
	value func(*packet.Entry) string
}

func columns() []column {
	type entry = *packet.Entry
	pass := func(n int) string { return strings.TrimPrefix(strconv.Itoa(n), "0") }
	return []column{
		{"short_id", func(e entry) string { return e.ShortID }},
		{"id", func(e entry) string { return e.ID }},
		{"title", func(e entry) string { return e.Title }},
		{"priority", func(e entry) string { return strings.ToUpper(e.Rating().String()) }},
		{"calibrated", func(e entry) string { return strconv.FormatBool(e.Priority != vuln.Unknown) }},
		{"risk_score", func(e entry) string { return packet.Score(e.Finding) }},
		{"section", func(e entry) string { return string(e.Section) }},
		{"state", func(e entry) string { return string(e.State) }},
		{"verification", func(e entry) string { return packet.Verification(e.Finding) }},
		{"change", func(e entry) string { return string(e.Change) }},
		{"first_pass", func(e entry) string { return pass(e.FirstPass) }},
		{"last_pass", func(e entry) string { return pass(e.LastPass) }},
		{"cwe", func(e entry) string { return vuln.JoinCWEs(e.CWEs) }},
		{"locations", func(e entry) string { return strings.Join(e.Locations, "\n") }},
		{"owner", func(e entry) string { return e.Owner }},
		{"decision", (*packet.Entry).Ruling},
		{"description", func(e entry) string { return cmp.Or(e.Description, e.Summary) }},
		{"impact", func(e entry) string { return e.Impact }},
		{"mitigation", func(e entry) string { return e.Mitigation }},
	}
}

// writeCSV has one row for each listed finding and no other, so that a count of
// rows is a count of findings. The banners are repeated in the last column.
func writeCSV(w *bufio.Writer, p *packet.Packet) error {
	var warnings []string
	for _, banner := range p.Banners {
		warnings = append(warnings, strings.TrimSuffix(banner.Label, ":"))
	}
	joined := strings.Join(warnings, "; ")
	table := append(columns(), column{"warnings", func(*packet.Entry) string { return joined }})
	out, row := csv.NewWriter(w), make([]string, len(table))
	for i, c := range table {
		row[i] = c.name
	}
	err := out.Write(row)
	for _, e := range p.Entries {
		for i, c := range table {
			row[i] = escape.Cell(c.value(e))
		}
		err = cmp.Or(err, out.Write(row))
	}
	out.Flush()
	return cmp.Or(err, out.Error())
}

func writeSARIF(w *bufio.Writer, p *packet.Packet) error {
	export := sarif.Export{
		Tool: "docket", Failures: p.Failures, Count: len(p.Entries),
		Alert: func(i int) sarif.Alert { return alertOf(p.Entries[i]) },
	}
	for _, banner := range p.Banners {
		export.Warnings = append(export.Warnings, banner.Label+" "+banner.Text)
	}
	return sarif.Write(w, export)
}

func alertOf(e *packet.Entry) sarif.Alert {
	f := e.Finding
	status := capitalize(string(e.State)) + "; " + packet.Verification(f) + "."
	alert := sarif.Alert{
		ID: e.ShortID, Title: f.Title, Help: f.Mitigation, Severity: f.Rating(), Score: f.Score, CWEs: f.CWEs,
		Message: strings.TrimSpace(f.Title + "\n" + status + "\n\n" + cmp.Or(f.Description, f.Summary, f.Impact)),
	}
	if e.State == packet.Settled {
		alert.Suppression = e.Ruling()
	}
	for _, location := range f.Locations {
		path, line := cases.SplitLocation(location)
		alert.Places = append(alert.Places, sarif.Place{Path: path, Line: line})
	}
	return alert
}
