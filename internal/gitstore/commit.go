package gitstore

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"docket/internal/redact"
)

// A Commit is one commit, as it was stored.
type Commit struct {
	ID      ID
	Tree    ID
	Parents []ID
	// Shallow marks a commit at the edge of a shallow clone. It has no Parents,
	// and so seems to add every file.
	Shallow           bool
	Author, Committer Signature
	Message           string

	size       int // of the stored object
	parentTree ID  // of the first parent, if a walk has met it
}

// A Signature says who made a commit, and when.
type Signature struct {
	Name, Email string
	// When is in the signer's zone. A date that cannot be read is the Unix epoch.
	When time.Time
}

// Subject returns the first paragraph of the message as one line, as git does.
// It is what people are shown of a commit, so any credential is taken out.
func (c *Commit) Subject() string {
	subject, _ := c.splitMessage()
	return redact.Secrets(subject)
}

// Body returns the message after its first paragraph.
func (c *Commit) Body() string {
	_, body := c.splitMessage()
	return body
}

func (c *Commit) splitMessage() (subject, body string) {
	var lines []string
	var ended bool
	body = c.Message
	for line := range strings.Lines(c.Message) {
		switch text := strings.TrimRight(line, " \t\r\n"); {
		case text == "":
			ended = len(lines) > 0
		case ended:
			return strings.Join(lines, " "), body
		default:
			lines = append(lines, text)
		}
		body = body[len(line):]
	}
	return strings.Join(lines, " "), ""
}

// Commit reads a commit.
func (r *Reader) Commit(id ID) (*Commit, error) {
	r.cache.reclaim()
	data, err := r.borrow(id, kindCommit)
	if err != nil {
		return nil, err
	}
	c, err := parseCommit(string(data))
	if err != nil {
		return nil, fmt.Errorf("read commit %s: %w", id.Short(), err)
	}
	if c.ID = id; r.repo.shallow[id] {
		c.Shallow, c.Parents = len(c.Parents) > 0, nil
	}
	return c, nil
}

func parseCommit(text string) (*Commit, error) {
	header, message, _ := strings.Cut(text, "\n\n")
	c := &Commit{Message: message, size: len(text)}
	tree, header := cutField(header, "tree ")
	var err error
	if c.Tree, err = ParseID(tree); err != nil {
		return nil, corrupt("commit names no tree")
	}
	// As in git, parents count only where they directly follow the tree.
	for strings.HasPrefix(header, "parent ") {
		var digits string
		digits, header = cutField(header, "parent ")
		parent, err := ParseID(digits)
		if err != nil {
			return nil, corrupt("commit names a bad parent")
		}
		c.Parents = append(c.Parents, parent)
	}
	author, header := cutField(header, "author ")
	committer, _ := cutField(header, "committer ")
	c.Author, c.Committer = parseSignature(author), parseSignature(committer)
	return c, nil
}

// cutField cuts the first line from header if it starts with prefix.
func cutField(header, prefix string) (value, rest string) {
	rest, ok := strings.CutPrefix(header, prefix)
	if ok {
		value, rest, _ = strings.Cut(rest, "\n")
	}
	return value, rest
}

// parseSignature takes what it can: old histories hold malformed signatures.
func parseSignature(line string) Signature {
	name, rest, _ := strings.Cut(line, "<")
	email, _, _ := strings.Cut(rest, ">")
	date, zone, _ := strings.Cut(strings.TrimSpace(rest[strings.LastIndexByte(rest, '>')+1:]), " ")
	const lastDate = 253402128000 // a later one has a year of five digits in some zone
	seconds, err := strconv.ParseInt(date, 10, 64)
	if err != nil || seconds < 0 || seconds > lastDate {
		seconds = 0
	}
	hhmm, err := strconv.Atoi(zone)
	if err != nil || hhmm < -2300 || hhmm > 2300 {
		hhmm = 0
	}
	when := time.Unix(seconds, 0).In(time.FixedZone("", hhmm/100*3600+hhmm%100*60))
	return Signature{Name: strings.TrimSpace(name), Email: email, When: when}
}
