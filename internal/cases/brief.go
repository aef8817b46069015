package cases

import "time"

// A Brief is what a report's text and the repository say about each other. It
// is plain data, and every string in it may hold outside text.
type Brief struct {
	// Revision is the one that the report is about.
	Revision Revision `json:"revision"`
	Claims   []Claim  `json:"claims,omitempty"`
	// History has an entry for each of the first few places that the report cites.
	History []CodeHistory `json:"history,omitempty"`
	Scope   CodeScope     `json:"scope,omitzero"`
	// Missing lists what the report lacks, and Reply asks for exactly that. The
	// reply quotes nothing from the repository or the desk.
	Missing []Gap  `json:"missing,omitempty"`
	Reply   string `json:"reply,omitempty"`
	// Evidence, from 0 to 100, measures how much the report gives a reader to go on.
	Evidence int `json:"evidence"`
	// Limits says what kept the check from being complete.
	Limits []string `json:"limits,omitempty"`
}

// Count returns how many claims have a status.
func (b *Brief) Count(status ClaimStatus) int {
	n := 0
	for _, claim := range b.Claims {
		if claim.Status == status {
			n++
		}
	}
	return n
}

// A Revision is a commit at which claims are checked.
type Revision struct {
	Commit string `json:"commit"`
	// Name is a tag, or the start of Commit.
	Name string    `json:"name"`
	Date time.Time `json:"date"`
	// Reason says why this one was chosen.
	Reason string `json:"reason"`
}

// A Claim is one statement of a report about the code, with its verdict.
type Claim struct {
	Text     string      `json:"claim"`
	Status   ClaimStatus `json:"status"`
	Evidence string      `json:"evidence"`
	Kind     ClaimKind   `json:"kind"`
	// Place is where the real code is, if it was found, and Revision names the
	// commit that holds it.
	Place
	Revision string     `json:"revision,omitempty"`
	Code     []CodeLine `json:"code,omitempty"`
}

// A Place is a file, and perhaps a line and a function in it.
type Place struct {
	Path     string `json:"path,omitempty"`
	Line     int    `json:"line,omitzero"`
	Function string `json:"function,omitempty"`
}

// A CodeLine is a line of the repository.
type CodeLine struct {
	Number int    `json:"number"`
	Text   string `json:"text"`
}

// A ClaimStatus is the verdict on a claim.
type ClaimStatus string

// The verdicts.
const (
	ClaimConfirmed    ClaimStatus = "confirmed"    // true at the report's revision
	ClaimMoved        ClaimStatus = "moved"        // true nearby, or at another revision
	ClaimContradicted ClaimStatus = "contradicted" // about this project, and false
	ClaimUncheckable  ClaimStatus = "uncheckable"  // the repository cannot settle it
)

// ClaimStatuses lists the verdicts, those that most need reading first.
func ClaimStatuses() []ClaimStatus {
	return []ClaimStatus{ClaimContradicted, ClaimMoved, ClaimConfirmed, ClaimUncheckable}
}

// A ClaimKind is what a claim is about.
type ClaimKind string

// The kinds of claim.
const (
	FileClaim     ClaimKind = "file"
	LineClaim     ClaimKind = "line"
	FunctionClaim ClaimKind = "function"
	NameClaim     ClaimKind = "name" // a constant, type, field or variable
	CallClaim     ClaimKind = "call"
	OptionClaim   ClaimKind = "option"
	FrameClaim    ClaimKind = "frame"
	VersionClaim  ClaimKind = "version"
	CommitClaim   ClaimKind = "commit"
	QuoteClaim    ClaimKind = "quote"
)

// A CodeHistory is the past, and the future, of one cited place.
type CodeHistory struct {
	Place
	// Introduced is the commit of the main line that brought the cited lines in.
	Introduced *CodeChange `json:"introduced,omitempty"`
	// Releases are the tags that hold those lines, lowest version first.
	Releases []string `json:"releases,omitempty"`
	// EarlierFixes are security fixes there up to the report's revision, and
	// LaterFixes the commits since then that may have fixed what it reports.
	EarlierFixes []CodeChange `json:"earlier_fixes,omitempty"`
	LaterFixes   []CodeChange `json:"later_fixes,omitempty"`
}

// A CodeChange is a commit that bears on a report.
type CodeChange struct {
	Commit  string    `json:"commit"`
	Date    time.Time `json:"date"`
	Subject string    `json:"subject"`
	// Reason says why it is listed.
	Reason string `json:"reason,omitempty"`
}

// A CodeScope says how a report stands to what the project promises.
type CodeScope struct {
	// Policy is the passage of the security policy that best matches the report.
	Policy *Passage `json:"policy,omitempty"`
	Goals  []Goal   `json:"goals,omitempty"`
	// OnlyIn lists the roles of the cited files, such as "test" and "example",
	// if none of them is the project's shipped code.
	OnlyIn []string `json:"only_in,omitempty"`
}

// A Passage is a part of a document in the repository.
type Passage struct {
	Path    string `json:"path"`
	Line    int    `json:"line"`
	Heading string `json:"heading,omitempty"`
	Text    string `json:"text"`
}

// A Goal is an attacker's goal in the threat model that a report touches.
type Goal struct {
	ID     string `json:"id"`
	Text   string `json:"text"`
	Reason string `json:"reason"`
}

// A Gap is something that triage needs and a report lacks.
type Gap string

// The gaps.
const (
	NoVersion    Gap = "version"
	NoReproducer Gap = "reproducer"
	NoImpact     Gap = "impact"
)
