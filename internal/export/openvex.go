package export

import (
	"errors"
	"io"
	"net/url"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/google/uuid"

	"docket/internal/cases"
)

const vexContext = "https://openvex.dev/ns/v0.2.0"

type status string

const (
	notAffected   status = "not_affected"
	affected      status = "affected"
	fixed         status = "fixed"
	investigating status = "under_investigation"
)

// A statement is published, so it holds no text of a case, and none that a person
// wrote for the log.
type statement struct {
	Vulnerability vulnerability `json:"vulnerability"`
	Timestamp     string        `json:"timestamp"`
	Products      []component   `json:"products"`
	Status        status        `json:"status"`
	Justification cases.Ground  `json:"justification,omitempty"`
	Impact        string        `json:"impact_statement,omitempty"`
	Action        string        `json:"action_statement,omitempty"`
}

type vulnerability struct {
	Name    string   `json:"name"`
	Aliases []string `json:"aliases,omitempty"`
}

type component struct {
	ID string `json:"@id"`
}

// ProductOf returns the package URL of a project by its GitHub repository or,
// failing that, its name. With neither it returns "".
func ProductOf(repo, name string) string {
	switch {
	case repo != "":
		return "pkg:github/" + strings.ToLower(repo)
	case name != "":
		return "pkg:generic/" + strings.ReplaceAll(url.QueryEscape(name), "+", "%20")
	}
	return ""
}

// standingOf returns what can be said of the product and a case. Its status is
// empty if nothing can: a rule's verdict is no one's word, and "out of scope" may
// only mean that the flaw is someone else's to mend.
func standingOf(c *cases.Case) statement {
	d := c.Decision
	if d == nil || (d.By == cases.Docket && d.Justification == nil) {
		if c.State == cases.Filtered || c.State == cases.Closed || (c.CVE != nil && c.CVE.Rejected) {
			return statement{}
		}
		return statement{Status: investigating, Timestamp: stamp(c.Updated)}
	}
	if j := d.Justification; j != nil {
		return statement{Status: notAffected, Timestamp: stamp(j.At), Justification: j.Ground, Impact: j.Impact}
	}
	s, until := statement{Timestamp: stamp(d.At)}, d.Disposition.Until.Format(time.DateOnly)
	switch d.Disposition.Outcome {
	case cases.Fixed:
		s.Status = fixed
	case cases.Scheduled:
		s.Status, s.Action = affected, "A fix is scheduled."
	case cases.DeferredUntil:
		s.Status, s.Action = affected, "A fix is deferred until "+until+"."
	case cases.RiskAccepted:
		s.Status, s.Action = affected, "The risk is accepted until "+until+"."
	case cases.NeedsInfo:
		s.Status = investigating
	case cases.OutOfScope, cases.Invalid, cases.Duplicate:
	}
	return s
}

// A document is begun by its first statement, since OpenVEX allows no empty one.
type document struct {
	out     *jsontext.Encoder
	subject Subject
	// stated holds the names that have a statement. A CVE and a received report can
	// share one, and the more urgent case then speaks for both.
	stated map[string]bool
}

func startVEX(w io.Writer, subject Subject) (encoder, error) {
	if subject.Product == "" {
		return nil, cases.Refuse("a VEX document needs its product: set project.repo, or give a package URL such as pkg:npm/gateway@1.4.0")
	}
	if u, err := url.Parse(subject.Product); err != nil || !u.IsAbs() || strings.ContainsFunc(subject.Product, unicode.IsSpace) {
		return nil, cases.Refuse("the product %.80q is not a package URL such as pkg:npm/gateway@1.4.0", subject.Product)
	}
	out := jsontext.NewEncoder(w, jsontext.AllowInvalidUTF8(true), jsontext.WithIndent("  "))
	return &document{out: out, subject: subject, stated: map[string]bool{}}, nil
}

func (d *document) add(stored cases.JSON, account *Account) error {
	c, err := stored.Case()
	if err != nil {
		return err
	}
	s := standingOf(c)
	switch {
	case !c.Attestable() || d.stated[c.Ref]:
		account.Skipped++
		return nil
	case s.Status == "" && c.Justifiable():
		account.Unjustified++
		return nil
	case s.Status == "":
		account.Skipped++
		return nil
	case account.Written == 0:
		if err := d.begin(); err != nil {
			return err
		}
	}
	account.Written++
	d.stated[c.Ref] = true
	s.Vulnerability, s.Products = vulnerability{c.Ref, c.Aliases}, []component{{d.subject.Product}}
	return json.MarshalEncode(d.out, &s)
}

// begin starts a document of its own, which is therefore at its first version.
func (d *document) begin() error {
	text := jsontext.String
	return d.write(jsontext.BeginObject,
		text("@context"), text(vexContext),
		text("@id"), text(uuid.New().URN()),
		text("author"), text(d.subject.Author),
		text("timestamp"), text(stamp(d.subject.Issued)),
		text("version"), jsontext.Int(1),
		text("tooling"), text("docket"),
		text("statements"), jsontext.BeginArray)
}

func (d *document) finish(account Account) error {
	if account.Written == 0 {
		return cases.Refuse("no case gives a VEX statement, and a document needs one (out of scope or invalid without a justification: %d; others: %d)",
			account.Unjustified, account.Skipped)
	}
	return d.write(jsontext.EndArray, jsontext.EndObject)
}

func (d *document) write(tokens ...jsontext.Token) (err error) {
	for _, token := range tokens {
		err = errors.Join(err, d.out.WriteToken(token))
	}
	return err
}
