package github

import (
	"fmt"
	"strconv"
	"strings"
)

// Wrote reports whether an author is the account. An installation token cannot
// learn its App's login, so for one that was given as a token, any App counts.
func (a Account) Wrote(author User) bool {
	return author.Is(a.Login) || (a.Kind == ActionsAccount && author.IsBot())
}

// ParseRef reads what [Repo.Ref] writes.
func ParseRef(ref string) (Repo, int, error) {
	name, digits, _ := strings.Cut(ref, "#")
	number, err := strconv.Atoi(digits)
	if err != nil || number < 1 {
		return Repo{}, 0, fmt.Errorf("%q is not an issue such as acme/gateway#7", ref)
	}
	repo, err := ParseRepo(name)
	return repo, number, err
}
