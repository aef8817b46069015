package cli

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/escape"
	"docket/internal/term"
	"docket/internal/web/auth"
)

func (a *app) tokenCommand() *cobra.Command {
	list := func(cmd *cobra.Command, _ []string) error { return a.listCredentials(cmd.Context()) }
	cmd := &cobra.Command{
		Use:   "token",
		Short: "Make, list and revoke tokens and sign-in links",
		Long: `Make, list and revoke the ways in to "docket serve". A token is for a program,
which sends it as "Authorization: Bearer TOKEN". A link signs one browser in.
Only a hash of each is stored, so each is shown once.`,
		Example: `  docket token create dashboard
  docket token create triage-bot --role triager --expires 30d
  docket token link
  docket token revoke triage-bot`,
		Args: cobra.NoArgs,
		RunE: list,
	}
	cmd.AddCommand(
		a.createTokenCommand(),
		a.linkCommand(),
		&cobra.Command{Use: "list", Short: "List the tokens, links and sign-ins that hold", Args: cobra.NoArgs, RunE: list},
		&cobra.Command{
			Use:   "revoke ID|NAME",
			Short: "End one token or sign-in, or all of a name, at once",
			Args:  cobra.ExactArgs(1),
			RunE:  func(cmd *cobra.Command, args []string) error { return a.revoke(cmd.Context(), args[0]) },
		},
	)
	return cmd
}

func grantFlags(cmd *cobra.Command, c *desk.Credential) {
	cmd.Flags().StringVar((*string)(&c.Role), "role", string(cases.Viewer), "the `ROLE`: viewer, triager or admin")
	cmd.Flags().BoolVar(&c.Confidential, "confidential", false, "let it see confidential cases")
}

func (a *app) createTokenCommand() *cobra.Command {
	token := desk.Credential{Kind: desk.Token}
	var expires string
	cmd := &cobra.Command{
		Use:   "create NAME",
		Short: "Make a token; the log shows its decisions under NAME",
		Args:  cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			token.Name = cases.Actor(args[0])
			if !strings.EqualFold(expires, "never") {
				if token.Expires, err = cases.ParseDeadline(expires, a.Now()); err != nil {
					return err
				}
			}
			return a.withAnyDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				secret, err := d.Grant(cmd.Context(), who, &token)
				if err != nil {
					return err
				}
				row := credentialRowOf(&token)
				row.Token = secret.Reveal()
				return a.printGranted(row, row.Token)
			})
		},
	}
	grantFlags(cmd, &token)
	cmd.Flags().StringVar(&expires, "expires", "90d", "`WHEN` it ends: a date, a distance such as 30d, or never")
	return cmd
}

func (a *app) linkCommand() *cobra.Command {
	link := desk.Credential{Kind: desk.Link}
	var origin string
	cmd := &cobra.Command{
		Use:   "link [NAME]",
		Short: "Make a link that signs one browser in",
		Long: `Make a link that signs one browser in, within the hour. Without a NAME it is
for you, as an admin who sees confidential cases.`,
		Args: cobra.MaximumNArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.withAnyDesk(cmd.Context(), func(d *desk.Desk, who desk.Person) error {
				switch {
				case len(args) > 0:
					link.Name = cases.Actor(args[0])
				case cmd.Flags().Changed("role") || cmd.Flags().Changed("confidential"):
					link.Name = who.Name
				default:
					link = ownLink(who)
				}
				secret, err := d.Grant(cmd.Context(), who, &link)
				if err != nil {
					return err
				}
				row := credentialRowOf(&link)
				row.URL = auth.LinkURL(cmp.Or(origin, d.Workspace().Web.URL, localOrigin(d.Workspace().Serve.Listen)), secret)
				return a.printGranted(row, row.URL)
			})
		},
	}
	grantFlags(cmd, &link)
	cmd.Flags().StringVar(&origin, "url", "", "the desk's `URL` (default: web.url, or else from serve.listen)")
	return cmd
}

// ownLink grants a browser what the person has at the command line.
func ownLink(who desk.Person) desk.Credential {
	name := who.Name
	if strings.EqualFold(string(name), string(cases.Docket)) {
		name = "operator" // a service account, whose name the log keeps for rules
	}
	return desk.Credential{Kind: desk.Link, Name: name, Role: cases.Admin, Confidential: !who.PublicOnly}
}

// A credentialRow is a credential as programs get it.
type credentialRow struct {
	ID           string              `json:"id"`
	Kind         desk.CredentialKind `json:"kind"`
	Name         cases.Actor         `json:"name"`
	Role         cases.Role          `json:"role"`
	Confidential bool                `json:"confidential"`
	Created      time.Time           `json:"created"`
	Expires      time.Time           `json:"expires,omitzero"`
	// Token or URL is set only when the credential is made.
	Token string `json:"token,omitempty"`
	URL   string `json:"url,omitempty"`
}

func credentialRowOf(c *desk.Credential) credentialRow {
	return credentialRow{ID: c.ID(), Kind: c.Kind, Name: c.Name, Role: c.Role, Confidential: c.Confidential, Created: c.Created, Expires: c.Expires}
}

func (r credentialRow) grants() string {
	if r.Confidential {
		return string(r.Role) + ", sees confidential cases"
	}
	return string(r.Role)
}

func (r credentialRow) life() string {
	if r.Expires.IsZero() {
		return "until revoked"
	}
	return "until " + cases.FormatTime(r.Expires)
}

func (a *app) printGranted(row credentialRow, secret string) error {
	if a.json {
		return emit(a.out, row)
	}
	a.out.Printf("%s", secret)
	a.remark("%s %s for %s (%s) holds %s, and is not shown again", row.Kind, row.ID, row.Name, row.grants(), row.life())
	return nil
}

func (a *app) listCredentials(ctx context.Context) error {
	var all []*desk.Credential
	err := a.withDesk(ctx, func(d *desk.Desk, who desk.Person) (err error) {
		all, err = d.Credentials(ctx, who)
		return err
	})
	if err != nil && !errors.Is(err, desk.ErrNoLedger) {
		return err
	}
	if len(all) == 0 {
		a.remark("there is no token, and nobody is signed in")
		a.suggest(step{"token create NAME", "make one"})
	}
	return a.printCredentials(all)
}

func (a *app) revoke(ctx context.Context, idOrName string) error {
	return a.withDesk(ctx, func(d *desk.Desk, who desk.Person) error {
		revoked, err := d.Revoke(ctx, who, idOrName)
		if err != nil {
			return err
		}
		a.remark("revoked %s", number(len(revoked)))
		return a.printCredentials(revoked)
	})
}

func (a *app) printCredentials(all []*desk.Credential) error {
	rows, table := make([]credentialRow, len(all)), make([][]string, len(all))
	for i, c := range all {
		rows[i] = credentialRowOf(c)
		table[i] = []string{a.out.Paint(term.Bold, c.ID()), string(c.Kind), escape.Line(string(c.Name)), rows[i].grants(), rows[i].life()}
	}
	if a.json {
		return emit(a.out, rows...)
	}
	a.out.Table("", table)
	return nil
}
