package desk

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"slices"
	"strings"
	"time"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/ledger"
)

// How long credentials last.
const (
	LinkLife    = time.Hour
	SessionLife = 7 * 24 * time.Hour
)

// ErrStranger refuses a secret that is unknown, used up, expired or revoked. It
// does not say which.
var ErrStranger = errors.New("not signed in")

// A CredentialKind says how a secret is presented. One kind never serves as another.
type CredentialKind string

// The kinds of credential.
const (
	Token   CredentialKind = "token"   // in an Authorization header
	Link    CredentialKind = "link"    // once, in exchange for a session
	Session CredentialKind = "session" // in a cookie
)

// A Credential is what a secret stands for. The secret itself is never stored.
// Its JSON form is also its stored form.
type Credential struct {
	// Hash is the secret's SHA-256. Secrets are random, so a slow hash would add nothing.
	Hash         string         `json:"hash"`
	Kind         CredentialKind `json:"kind"`
	Name         cases.Actor    `json:"name"`
	Role         cases.Role     `json:"role"`
	Confidential bool           `json:"confidential"`
	// Member is the key of the entry in the allow-list that a session rests on.
	// That entry, as it stands at each request, then says what is granted.
	Member string `json:"member,omitempty"`

	By      cases.Actor `json:"by"`
	Created time.Time   `json:"created"`
	// Expires is zero for never.
	Expires time.Time `json:"expires,omitzero"`
}

// ID is the short name by which a credential is listed and revoked.
func (c *Credential) ID() string { return c.Hash[:12] }

func (c *Credential) expired(now time.Time) bool { return !c.Expires.IsZero() && !c.Expires.After(now) }

// An account ties an entry of the allow-list to whoever first signed in under
// it, because a login or an address can pass to someone else.
type account struct {
	Member string `json:"member"`
	ID     string `json:"id"`
}

const (
	credentials ledger.Topic[Credential] = "credential"
	accounts    ledger.Topic[account]    = "account"
)

func hashSecret(secret config.Secret) string {
	sum := sha256.Sum256([]byte(secret.Reveal()))
	return hex.EncodeToString(sum[:])
}

// Grant makes a token or a link with c's kind, name, role, grant and expiry,
// fills in the rest of c, and returns the secret, which cannot be shown again.
func (d *Desk) Grant(ctx context.Context, who Person, c *Credential) (secret config.Secret, err error) {
	if err := who.Require(cases.Admin); err != nil {
		return "", err
	}
	if c.Confidential {
		if err := who.RequireConfidential(); err != nil {
			return "", err
		}
	}
	if c.Role, err = cases.ParseRole(string(c.Role)); err != nil {
		return "", err
	}
	c.Name, c.By = cases.Actor(escape.Line(string(c.Name))), who.Name
	switch {
	case c.Name == "" || len(c.Name) > maxOwner:
		return "", cases.Refuse("give a name of 1 to %d bytes, which the log will show", maxOwner)
	case strings.EqualFold(string(c.Name), string(cases.Docket)):
		return "", cases.Refuse("the log keeps the name docket for rules: choose another")
	case c.expired(d.now()):
		return "", cases.Refuse("%s is not in the future", cases.FormatTime(c.Expires))
	case c.Kind == Link:
		c.Expires = d.now().Add(LinkLife).UTC()
	}
	err = d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		secret, err = mint(ctx, tx, c)
		return err
	})
	return secret, err
}

// mint stores c under a new secret, and clears away what has expired.
func mint(ctx context.Context, tx *ledger.Tx, c *Credential) (config.Secret, error) {
	if _, err := forget(ctx, tx, func(old *Credential) bool { return old.expired(tx.Now()) }); err != nil {
		return "", err
	}
	secret := config.Secret("docket_" + string(c.Kind) + "_" + rand.Text())
	c.Hash, c.Created = hashSecret(secret), tx.Now()
	return secret, credentials.Put(ctx, tx, c.Hash, *c)
}

func forget(ctx context.Context, tx *ledger.Tx, matches func(*Credential) bool) ([]*Credential, error) {
	all, err := credentials.All(ctx, tx.Reader)
	if err != nil {
		return nil, err
	}
	gone := slices.DeleteFunc(all, func(c *Credential) bool { return !matches(c) })
	for _, c := range gone {
		if err := credentials.Delete(ctx, tx, c.Hash); err != nil {
			return nil, err
		}
	}
	return gone, nil
}

// Identify returns the person behind a secret, or [ErrStranger].
func (d *Desk) Identify(ctx context.Context, kind CredentialKind, secret config.Secret) (Person, error) {
	c, err := d.lookUp(ctx, d.ledger.Reader, kind, secret)
	if err != nil {
		return Person{}, err
	}
	return Person{Name: c.Name, Role: c.Role, PublicOnly: !c.Confidential}, nil
}

func (d *Desk) lookUp(ctx context.Context, r ledger.Reader, kind CredentialKind, secret config.Secret) (*Credential, error) {
	c, err := credentials.Get(ctx, r, hashSecret(secret))
	if err != nil {
		return nil, err
	}
	if c.Kind != kind || !d.refresh(&c) {
		return nil, ErrStranger
	}
	return &c, nil
}

// refresh brings c in line with the allow-list, and reports whether it still holds.
func (d *Desk) refresh(c *Credential) bool {
	if c.Member != "" {
		member, _ := d.workspace.Web.Member(c.Member)
		c.Name, c.Role, c.Confidential = cases.Actor(member.Name), member.Role, member.Confidential
	}
	return c.Role.Covers(cases.Viewer) && !c.expired(d.now())
}

// Redeem uses up a link, and returns the secret of a session with its grants.
func (d *Desk) Redeem(ctx context.Context, link config.Secret) (session config.Secret, err error) {
	// Looking first keeps a stranger's guesses from taking the writers' turn.
	if _, err := d.Identify(ctx, Link, link); err != nil {
		return "", err
	}
	err = d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		c, err := d.lookUp(ctx, tx.Reader, Link, link)
		if err != nil {
			return err
		}
		if err := credentials.Delete(ctx, tx, c.Hash); err != nil {
			return err
		}
		c.Kind, c.Expires = Session, tx.Now().Add(SessionLife)
		session, err = mint(ctx, tx, c)
		return err
	})
	return session, err
}

// An Identity is what a sign-in provider vouches for.
type Identity struct {
	// ID is the provider's lasting id of the account.
	ID string
	// Accounts holds the entries by which the allow-list might name it.
	Accounts []config.Member
}

// Admit returns the secret of a new session, if the allow-list has the identity.
func (d *Desk) Admit(ctx context.Context, identity Identity) (session config.Secret, err error) {
	var keys []string
	for _, account := range identity.Accounts {
		if member, ok := d.workspace.Web.Member(account.Key()); ok {
			return d.admitMember(ctx, member, identity.ID)
		}
		keys = append(keys, account.Key())
	}
	return "", cases.Refuse("%w: the allow-list does not have %s: ask an admin to add you to web.people", ErrForbidden, strings.Join(keys, " or "))
}

func (d *Desk) admitMember(ctx context.Context, member config.Member, id string) (session config.Secret, err error) {
	err = d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		known, err := accounts.Get(ctx, tx.Reader, member.Key())
		if err != nil {
			return err
		}
		if cmp.Or(known.ID, id) != id {
			return cases.Refuse("%w: %s was another account when it first signed in; \"docket token revoke %s\" forgets that one",
				ErrForbidden, member.Key(), member.Name)
		}
		if err := accounts.Put(ctx, tx, member.Key(), account{member.Key(), id}); err != nil {
			return err
		}
		name := cases.Actor(member.Name)
		session, err = mint(ctx, tx, &Credential{Kind: Session, Member: member.Key(), Name: name, By: name, Expires: tx.Now().Add(SessionLife)})
		return err
	})
	return session, err
}

// SignOut ends a session.
func (d *Desk) SignOut(ctx context.Context, session config.Secret) error {
	return d.ledger.Update(ctx, func(tx *ledger.Tx) error { return credentials.Delete(ctx, tx, hashSecret(session)) })
}

// Credentials lists the tokens, links and sessions that hold, newest first.
func (d *Desk) Credentials(ctx context.Context, who Person) ([]*Credential, error) {
	if err := who.Require(cases.Admin); err != nil {
		return nil, err
	}
	all, err := credentials.All(ctx, d.ledger.Reader)
	all = slices.DeleteFunc(all, func(c *Credential) bool { return !d.refresh(c) })
	slices.SortStableFunc(all, func(a, b *Credential) int { return b.Created.Compare(a.Created) })
	return all, err
}

// Revoke ends the credential with an id, or all those of a name, and returns
// them. A name in the allow-list is also untied from its account.
func (d *Desk) Revoke(ctx context.Context, who Person, idOrName string) (revoked []*Credential, err error) {
	if err := who.Require(cases.Admin); err != nil {
		return nil, err
	}
	err = d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		revoked, err = forget(ctx, tx, func(c *Credential) bool {
			d.refresh(c)
			return idOrName != "" && (strings.EqualFold(c.ID(), idOrName) || strings.EqualFold(string(c.Name), idOrName))
		})
		found := len(revoked) > 0
		for _, member := range d.workspace.Web.People {
			if err == nil && strings.EqualFold(member.Name, idOrName) {
				found, err = true, accounts.Delete(ctx, tx, member.Key())
			}
		}
		if err == nil && !found {
			return cases.Refuse("no token or sign-in has the id or name %q: \"docket token list\" shows them", idOrName)
		}
		return err
	})
	return revoked, err
}
