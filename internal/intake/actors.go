package intake

import (
	"slices"
	"strings"

	"docket/internal/github"
)

// turnAway says why the actor filters refuse an author, or "" if they do not.
func (in *Intake) turnAway(author github.User, association github.Association) string {
	s := in.Settings
	switch {
	case isBot(author) && !slices.ContainsFunc(s.AllowBotLogins, author.Is):
		return author.Login + " is a bot, and is not in intake.allow_bot_logins"
	case slices.ContainsFunc(s.IgnoreLogins, author.Is):
		return author.Login + " is in intake.ignore_logins"
	case slices.ContainsFunc(s.WatchLogins, author.Is) || association == "" || slices.Contains(s.WatchAssociations, string(association)):
		return ""
	}
	return author.Login + " is " + string(association) + ", which is not in intake.watch_associations"
}

func describeAssociation(association string) string {
	if association == "" || association == string(github.NoAssociation) {
		return ""
	}
	return " (" + strings.ToLower(strings.ReplaceAll(association, "_", " ")) + ")"
}
