package disclosure

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode/utf8"

	"docket/internal/cases"
	"docket/internal/github"
	"docket/internal/ledger"
	"docket/internal/outbox"
	"docket/internal/redact"
	"docket/internal/vuln"
	"docket/internal/yamlfile"
)

// A Draft is a private report, exactly as it would be sent.
type Draft struct {
	Repo   github.Repo   `json:"repo"`
	Report github.Report `json:"report"`
	// Redacted is set if something that looks like a credential was taken out.
	Redacted bool `json:"redacted,omitzero"`

	path    string
	content []byte
	entry   *entry
}

// ReadDraft reads the draft in a file, which may lie anywhere. It refuses one that has
// been sent, or that GitHub is sure to refuse.
func (t *Tracker) ReadDraft(path string) (*Draft, error) {
	draft, err := t.readDraft(path)
	if err != nil {
		return nil, &cases.RefusedError{Err: err}
	}
	return draft, nil
}

func (t *Tracker) readDraft(path string) (*Draft, error) {
	content, err := yamlfile.ReadFile(path)
	if err != nil {
		return nil, err
	}
	var e *entry
	doc, err := parseDocument(path, content)
	if err == nil {
		e, err = readEntry(filepath.Base(path), doc, t.Zone)
	}
	if errors.Is(err, errNoFrontmatter) || errors.Is(err, errOther) {
		err = fmt.Errorf(`%w: a draft starts with "repo: owner/name" and "summary: …" between two lines "---"`, err)
	}
	if err != nil {
		return nil, err
	}
	if err := e.sendable(path); err != nil {
		return nil, err
	}
	report, err := reportIn(doc, e)
	if err != nil {
		return nil, err
	}
	draft := &Draft{Repo: e.repo, Report: report, path: path, content: content, entry: e}
	draft.Report.Summary, draft.Report.Description = redact.Secrets(report.Summary), redact.Secrets(report.Description)
	draft.Redacted = draft.Report.Summary != report.Summary || draft.Report.Description != report.Description
	return draft, nil
}

func (e *entry) sendable(path string) error {
	switch {
	case e.ghsa != "":
		return fmt.Errorf("%s was already submitted, as %s", path, e.ghsa)
	case e.byHand:
		return fmt.Errorf(`%s is tracked by hand: to send it through GitHub, set "channel: pvr"`, path)
	case e.stage != cases.StageUnsent:
		return fmt.Errorf("%s is %s, and no draft", path, e.stage)
	case e.onHold:
		return fmt.Errorf(`%s is on hold: remove "status: hold" first`, path)
	}
	return nil
}

func reportIn(doc *document, e *entry) (github.Report, error) {
	report := github.Report{Summary: e.title, Description: e.body, Vector: doc.get("cvss", "cvss_vector", "cvss_vector_string")}
	if doc.get("summary", "title", "email_subject") == "" {
		_, rest := cutLine(e.body) // the heading became the summary
		report.Description = strings.TrimSpace(rest)
	}
	if !strings.HasPrefix(report.Vector, "CVSS:") {
		report.Vector = ""
	}
	if report.Vector == "" && e.severity >= vuln.Low {
		report.Severity = e.severity
	}
	key, weaknesses := doc.lookup("cwe", "cwes", "cwe_ids")
	for word := range strings.FieldsSeq(strings.ReplaceAll(weaknesses, ",", " ")) {
		if cwe, ok := vuln.ParseCWE(strings.TrimSuffix(word, ":")); ok {
			report.CWEs = append(report.CWEs, cwe)
		}
	}
	if name := doc.get("package"); name != "" || doc.get("affected") != "" {
		report.Vulnerabilities = []github.Vulnerability{{
			Package: github.Package{Ecosystem: strings.ToLower(doc.get("ecosystem")), Name: name}, Affected: doc.get("affected"),
		}}
	}
	switch {
	case weaknesses != "" && len(report.CWEs) == 0:
		return report, doc.fault(key, fmt.Errorf("%q is not a weakness such as CWE-79", weaknesses))
	case doc.get("severity") != "" && e.severity == vuln.Unknown:
		return report, doc.fault("severity", errors.New("want critical, high, medium or low"))
	case report.Summary == "" || report.Description == "":
		return report, fmt.Errorf(`%s: a report needs a summary, as "summary: …" or a first heading, and text below it`, doc.name)
	case !utf8.ValidString(report.Description):
		return report, fmt.Errorf("%s: not UTF-8 text: save the file as UTF-8", doc.name)
	case utf8.RuneCountInString(report.Summary) > github.MaxSummary || utf8.RuneCountInString(report.Description) > github.MaxDescription:
		return report, fmt.Errorf("%s: GitHub takes a summary of %d characters and a text of %d at most", doc.name, github.MaxSummary, github.MaxDescription)
	}
	return report, nil
}

// Keep makes sure that a draft has a file in the folder, and returns its name. One from
// elsewhere is copied, or replaces the text of the copy that an earlier attempt made.
func (t *Tracker) Keep(draft *Draft) (string, error) {
	f, err := t.openFolder(true)
	if err != nil {
		return "", err
	}
	defer f.Close()
	name := draft.entry.file
	inside, insideErr := f.Lstat(name)
	given, givenErr := os.Stat(draft.path)
	if insideErr == nil && givenErr == nil && os.SameFile(inside, given) && isMarkdown(name) {
		return name, nil
	}
	entries, err := f.everyEntry()
	if err != nil {
		return "", err
	}
	for _, e := range entries {
		switch same := e.repo.Equal(draft.Repo) && e.title == draft.entry.title; {
		case same && e.ghsa != "" && (e.stage.InFlight() || e.body == draft.entry.body):
			return "", cases.Refuse("%s was already submitted, as %s: see %s", draft.path, e.ghsa, filepath.Join(f.shown, e.file))
		case same && e.copiedFrom == draft.path && e.stage == cases.StageUnsent:
			doc, err := parseDocument(e.file, draft.content)
			if err != nil {
				return "", err
			}
			return e.file, f.write(e.file, doc, 0o600, []assignment{{"copied_from", draft.path}})
		}
	}
	return f.create(fileName(draft.Repo.String()+"-"+t.Now().UTC().Format(time.DateOnly)), draft.content, []assignment{{"copied_from", draft.path}})
}

// Submit stores the approved effect that sends a draft, for the case that mirrors it.
// While an earlier attempt may have got through, it returns that one instead.
func (t *Tracker) Submit(ctx context.Context, id cases.ID, draft *Draft, by cases.Actor) (submission *cases.Effect, err error) {
	err = t.Ledger.Update(ctx, func(tx *ledger.Tx) error {
		effects, err := tx.EffectsOf(ctx, id)
		if err != nil {
			return err
		}
		for _, e := range effects {
			switch {
			case e.Action.Type != cases.ActionReport || e.State == cases.EffectDiscarded:
			case e.State == cases.EffectFailed || e.State == cases.EffectApproved:
				// It certainly was not sent, and the draft may have been mended since.
				if err := outbox.Discard(ctx, tx, e, by); err != nil {
					return err
				}
			default:
				submission = e
				return nil
			}
		}
		c, err := tx.Case(ctx, id)
		if err != nil {
			return err
		}
		if submission, err = outbox.PrivateReport(c, draft.Repo, fmt.Sprintf("report:%s:%d", id, len(effects)), draft.Report); err != nil {
			return err
		}
		submission.ApprovedBy = by
		return tx.Propose(ctx, submission)
	})
	return submission, err
}

// adoptSubmissions gives each draft that has been sent the id that it got. The file
// learns it here and not from the sender, so that no crash can come between the two.
func (t *Tracker) adoptSubmissions(ctx context.Context, entries []*entry, known []*cases.Case) error {
	drafts := map[string]*entry{}
	for _, e := range entries {
		if e.stage == cases.StageUnsent && !e.byHand {
			drafts[e.file] = e
		}
	}
	for _, c := range known {
		e := drafts[c.Disclosure.File]
		if e == nil || c.Disclosure.Stage.Resolved() || !strings.EqualFold(c.Disclosure.Repo, e.project) {
			continue
		}
		effects, err := t.Ledger.EffectsOf(ctx, c.ID)
		if err != nil {
			return err
		}
		for _, effect := range effects {
			if _, ghsa, err := ParseAdvisoryURL(effect.Result); err == nil && effect.Action.Type == cases.ActionReport {
				e.ghsa, e.stage, e.adopted = ghsa, cases.StageTriage, true
			}
		}
	}
	return nil
}
