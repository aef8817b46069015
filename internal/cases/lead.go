package cases

// A Lead is a sign in a repository's history that a flaw may be there now. Its text
// is outside text. Its JSON form is also its stored form.
type Lead struct {
	Type LeadType `json:"type"`
	// Fix is the security fix that the lead is about, and Commit the one that removed
	// a guard. Both are full ids.
	Fix    string `json:"fix"`
	Commit string `json:"commit,omitempty"`
	// Path, Line and Function say where to look.
	Path     string `json:"path"`
	Line     int    `json:"line"`
	Function string `json:"function,omitempty"`
	// Guard is the text of the guard that went.
	Guard      string   `json:"guard,omitempty"`
	Class      string   `json:"class,omitempty"`
	Advisories []string `json:"advisories,omitempty"`
	// Mended is set while the code has the guard or the fix again.
	Mended bool `json:"mended,omitzero"`
}

// A LeadType says what a lead is a sign of.
type LeadType string

// The types of lead.
const (
	GuardRemoved LeadType = "guard-removed" // from code that a security fix touched
	FixUndone    LeadType = "fix-undone"
	FixMissing   LeadType = "fix-missing" // a fix of the configured parent
)
