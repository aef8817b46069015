package config

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"docket/internal/privatefs"
)

// Disclosures says where the reports that we sent are kept, and how long to wait
// for them.
type Disclosures struct {
	// Folder is absolute. By default it is memory/pending-disclosures in a workspace
	// that has memory/, and disclosures elsewhere.
	Folder        string `yaml:"folder"`
	AgedAfterDays int    `yaml:"aged_after_days"`
	DeadlineDays  int    `yaml:"deadline_days"`
	Timezone      string `yaml:"timezone"`
	// TrackingIssue is a web address, or "".
	TrackingIssue string `yaml:"tracking_issue"`

	// Zone is the zone that Timezone names.
	Zone *time.Location `yaml:"-"`
	// Logs is the folder of the daily logs, or "" in a workspace without memory/.
	Logs string `yaml:"-"`
}

func (d *Disclosures) complete(src *source) (err error) {
	err = cmp.Or(src.days("disclosures.aged_after_days", &d.AgedAfterDays, 30), src.days("disclosures.deadline_days", &d.DeadlineDays, 90))
	if err != nil {
		return err
	}
	if d.Zone, err = time.LoadLocation(d.Timezone); err != nil {
		return src.fault("disclosures.timezone", fmt.Errorf("%q is not a zone such as Europe/Berlin", d.Timezone))
	}
	if d.TrackingIssue, err = IssueURL(d.TrackingIssue); err != nil {
		return src.fault("disclosures.tracking_issue", err)
	}
	return d.locate(src)
}

func (d *Disclosures) locate(src *source) (err error) {
	memory := filepath.Join(src.root, "memory")
	plain, pending := filepath.Join(src.root, "disclosures"), filepath.Join(memory, "pending-disclosures")
	switch {
	case d.Folder != "":
		d.Folder, err = src.file("disclosures.folder", d.Folder)
	case exists(pending), privatefs.IsDir(memory) && !exists(plain):
		d.Folder = pending
	default:
		d.Folder = plain
		return nil
	}
	if privatefs.IsDir(memory) {
		d.Logs = filepath.Join(memory, "logs")
	}
	return err
}

// IssueURL returns the web address of an issue given as owner/repo#7, or as that
// address. Blank text gives "".
func IssueURL(text string) (string, error) {
	const site = "https://github.com/"
	if text = strings.TrimSpace(text); text == "" {
		return "", nil
	}
	name, digits, _ := strings.Cut(strings.Replace(strings.TrimPrefix(text, site), "/issues/", "#", 1), "#")
	repo, err := ParseRepo(name)
	number, numberErr := strconv.ParseUint(strings.TrimSuffix(digits, "/"), 10, 31)
	if err != nil || numberErr != nil {
		return "", errors.New(`want an issue such as "acme/research#7"`)
	}
	return fmt.Sprintf("%s%s/issues/%d", site, repo, number), nil
}
