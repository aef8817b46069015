package disclosure

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/yamlfile"
)

// Record brings the files up to date with a report, and moves those that are resolved.
// A file that cannot be written is added to the report's problems, and the others go on.
func (t *Tracker) Record(report *Report) {
	if len(report.Statuses) == 0 || !t.Place.Exists() {
		return
	}
	f, err := t.openFolder(false)
	if err != nil {
		report.Problems = append(report.Problems, err.Error())
		return
	}
	defer f.Close()
	resolved := sync.OnceValues(func() (listing, error) { return f.list(resolvedFolder) })
	errs := sideBySide(len(report.Statuses), func(i int) error { return f.record(report.Statuses[i], report.At, resolved) })
	// Files move one at a time, since two may want the same name.
	for i, s := range report.Statuses {
		if errs[i] == nil && s.whereabouts == pending && s.finished() {
			errs[i] = f.archive(s.entry.file)
		}
		if errs[i] != nil {
			report.Problems = append(report.Problems, errs[i].Error())
		}
	}
}

func (f *folder) record(s *Status, now time.Time, resolved func() (listing, error)) error {
	assignments, name := s.assignments(now), s.entry.file
	if len(assignments) == 0 || s.whereabouts == missing {
		return nil
	}
	if s.whereabouts == archived {
		files, err := resolved()
		at := slices.IndexFunc(files.entries, func(e *entry) bool { return e.ghsa == s.entry.ghsa })
		if err != nil || at < 0 {
			return err
		}
		name = files.entries[at].file
	}
	return f.edit(name, assignments)
}

// finished reports whether a file belongs in resolvedFolder. A failure never decides
// that, though a file may already say so itself.
func (s *Status) finished() bool {
	return s.Detail.Stage.Resolved() && (s.sight == seen || s.sight == notAsked || !s.entry.resolved.IsZero())
}

// assignments returns the fields that a check changes. There are none on a quiet day.
func (s *Status) assignments(now time.Time) []assignment {
	e, d, today := s.entry, &s.Detail, now.Format(time.DateOnly)
	var all []assignment
	add := func(key, value string, needed bool) {
		if needed {
			all = append(all, assignment{key, value})
		}
	}
	add("ghsa", e.ghsa, e.adopted)
	add("submitted_at", cmp.Or(d.Submitted, now).Format(time.RFC3339), e.adopted)
	add(e.stageKey, string(d.Stage), e.adopted || s.News.Was != "")
	add(cmp.Or(e.repoKey, "repo"), d.Repo, s.News.RenamedFrom != "")
	add(cmp.Or(e.cveKey, "cve"), d.CVE, s.News.CVE)
	add("last_reply", s.News.Reply.Format(time.RFC3339), !s.News.Reply.IsZero())
	add("last_checked", today, s.News.Any())
	add("resolved_at", today, s.whereabouts == pending && s.finished() && e.resolved.IsZero())
	add("resolved_at", "", s.News.Was.Resolved() && !d.Stage.Resolved())
	weekly := s.Has(cases.NeedNudge) || s.Has(cases.NeedDecision) || s.Has(cases.NeedSending)
	add("last_notified", now.Format(time.RFC3339), s.nag && weekly && d.Notified.Equal(now))
	return all
}

// A Delivery says what became of a check's notification.
type Delivery string

// The fates of a notification.
const (
	Sent    Delivery = "sent"
	Skipped Delivery = "skipped"
	Failed  Delivery = "failed"
)

// SkipLine is what a check says when no file names an advisory.
const SkipLine = "PVRT_SKIP: no submitted PVRs on disk"

// Verdict returns the line that scripts look for: PVRT_OK, or [SkipLine].
func (r *Report) Verdict() string {
	if r.Counts().Advisories == 0 {
		return SkipLine
	}
	return "PVRT_OK"
}

// Log appends a check to the day's log, where the workspace keeps one.
func (t *Tracker) Log(report *Report, notification Delivery) error {
	if t.Place.Logs == "" {
		return nil
	}
	logs, err := t.Place.open(t.Place.Logs, true)
	if err != nil {
		return fmt.Errorf("write the daily log: %w", err)
	}
	defer logs.Close()
	name, section := report.At.Format(time.DateOnly)+".md", report.logSection(notification)
	if info, err := logs.Lstat(name); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("write the daily log: %s is not a regular file", name)
	} else if err == nil && info.Size() > 0 {
		section = "\n" + section
	}
	file, err := logs.OpenFile(name, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err == nil {
		_, err = file.WriteString(section)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return fmt.Errorf("write the daily log: %w", err)
	}
	return nil
}

func (r *Report) logSection(notification Delivery) string {
	var b strings.Builder
	b.WriteString("## PVR Triage Monitor\n")
	line := func(label, format string, args ...any) {
		fmt.Fprintf(&b, "- **%s:** %s\n", label, fmt.Sprintf(format, args...))
	}
	counts := r.Counts()
	if counts.Advisories+counts.ByHand+counts.Drafts > 0 {
		var changed []string
		for _, s := range r.Statuses {
			if s.News.Any() {
				changed = append(changed, s.Detail.Repo+" "+s.Detail.GHSA+" "+s.Headline())
			}
		}
		line("Checked", "%s", advisories(counts.Advisories))
		line("Changed", "%d (%s)", counts.Changed, cmp.Or(strings.Join(changed, ", "), "none"))
		line(fmt.Sprintf("Aged (>%dd)", r.agedAfterDays), "%d", counts.Aged)
		line("Still triage", "%d", counts.StillTriage)
		if counts.ByHand+counts.Drafts > 0 {
			line("Also tracked", "%d by hand, %d unsent", counts.ByHand, counts.Drafts)
		}
		line("Tracking issue", "%s", cmp.Or(r.Issue, "none"))
		line("Notification", "%s", notification)
	}
	if len(r.Problems) > 0 || r.Halted != "" {
		line("Incomplete", "%d not seen on GitHub; problems: %d", counts.Unseen, len(r.Problems))
	}
	return b.String() + "- " + r.Verdict() + "\n"
}

// TrackingIssue returns the address of the issue that aeon.yml names under
// pvr_triage.tracking_issue, or else of the one in fallback. It is "" for none.
func (p Place) TrackingIssue(fallback string) (string, error) {
	const file = "aeon.yml"
	var settings struct {
		Section struct {
			Issue string `yaml:"tracking_issue"`
		} `yaml:"pvr_triage"`
		Dotted string `yaml:"pvr_triage.tracking_issue"`
	}
	data, err := p.readSmall(file)
	if err == nil {
		err = yamlfile.DecodeLoose(file, data, &settings)
	} else if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	address, issueErr := config.IssueURL(cmp.Or(settings.Section.Issue, settings.Dotted, fallback))
	if err := cmp.Or(err, issueErr); err != nil {
		return address, fmt.Errorf("read the tracking issue from %s or AEON_PVR_TRACKING_ISSUE: %w", file, err)
	}
	return address, nil
}
