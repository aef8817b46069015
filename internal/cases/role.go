package cases

import (
	"slices"
	"strings"
)

// A Role says what someone who signed in may do. Whether they see confidential
// cases is granted apart from it.
type Role string

// The roles. Each may do all that the one before it may.
const (
	Viewer  Role = "viewer"  // reads
	Triager Role = "triager" // decides, replies and approves
	Admin   Role = "admin"   // lists and revokes tokens and sign-ins
)

// Roles lists every role, weakest first.
func Roles() []Role { return []Role{Viewer, Triager, Admin} }

// ParseRole reads a role in any letter case.
func ParseRole(word string) (Role, error) {
	if role := Role(strings.ToLower(strings.TrimSpace(word))); slices.Contains(Roles(), role) {
		return role, nil
	}
	return "", Refuse("unknown role %q: use %s", word, choices(Roles()))
}

// Covers reports whether r may do all that other may. An unknown role covers
// nothing, and nothing covers it.
func (r Role) Covers(other Role) bool {
	needed := slices.Index(Roles(), other)
	return needed >= 0 && slices.Index(Roles(), r) >= needed
}
