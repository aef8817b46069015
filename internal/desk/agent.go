package desk

import (
	"context"
	"path/filepath"
	"strings"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/escape"
	"docket/internal/ledger"
	"docket/internal/packet"
	"docket/internal/redact"
)

const (
	maxArgument  = 4 << 10
	maxAgentName = 40
)

// Agent returns the person that a coding agent is at the desk: a viewer, so that
// every decision and approval is refused. The program names itself, so its name
// is marked, and cannot pass for a person's or for docket's.
func Agent(workspace *config.Workspace, program string) Person {
	name := escape.Truncate(strings.Join(cases.Words(program), "-"), maxAgentName)
	return Person{
		Name:       cases.Actor(strings.TrimSuffix("agent:"+name, ":")),
		Role:       cases.Viewer,
		PublicOnly: !workspace.Confidential.Allow.Permits(true, cases.ToMCP),
	}
}

// PrivateFolders returns the folders in which a workspace keeps confidential text.
// They need not exist.
func PrivateFolders(workspace *config.Workspace) []string {
	return []string{workspace.StatePath(), workspace.Disclosures.Folder, workspace.Disclosures.Logs, packet.HomeOf(workspace).Path()}
}

// HiddenFolders returns the private folders, as a clone in dir calls them, that a
// check of its code must keep from a person: a repository may track them.
func HiddenFolders(workspace *config.Workspace, who Person, dir string) (hidden []string) {
	for _, folder := range PrivateFolders(workspace) {
		if inside, err := filepath.Rel(dir, folder); who.PublicOnly && err == nil && filepath.IsLocal(inside) {
			hidden = append(hidden, filepath.ToSlash(inside))
		}
	}
	return hidden
}

// Propose makes a disposition the suggestion of an undecided case, in place of any
// other. It changes no state and sends nothing, so it takes no role.
func (d *Desk) Propose(ctx context.Context, who Person, name, line, argument string) (c *cases.Case, err error) {
	s := &cases.Suggestion{By: who.Name, Text: redact.Secrets(strings.TrimSpace(argument)), Agent: true}
	if s.Disposition, err = d.parseRuling(line); err != nil {
		return nil, err
	}
	if s.Text == "" || len(s.Text) > maxArgument {
		return nil, cases.Refuse("a proposal needs its reasoning, in at most %d KiB", maxArgument>>10)
	}
	err = d.ledger.Update(ctx, func(tx *ledger.Tx) error {
		if c, err = who.find(ctx, tx.Reader, name); err != nil {
			return err
		}
		if err := checkOpenToProposals(ctx, tx, c); err != nil {
			return err
		}
		if s.Disposition, err = resolveRuling(ctx, tx, who, c, s.Disposition); err != nil {
			return err
		}
		if old := c.Suggestion; old != nil && old.By == s.By && old.Text == s.Text && old.Disposition.Equal(s.Disposition) {
			return nil
		}
		c.Suggestion = s
		return tx.Save(ctx, c, cases.Event{Actor: who.Name, Type: cases.EventProposed, Text: s.Disposition.String() + "\n" + s.Text})
	})
	return c, err
}

// checkOpenToProposals also refuses a case with a drafted action: whoever approves
// that must see the suggestion that it was drafted for.
func checkOpenToProposals(ctx context.Context, tx *ledger.Tx, c *cases.Case) error {
	if c.Decision != nil {
		return cases.Refuse("%s is already decided, and only a person can reopen it", c.ID)
	}
	effects, err := tx.EffectsOf(ctx, c.ID)
	if err == nil && len(proposed(effects)) > 0 {
		return cases.Refuse("%s has a drafted action, which a person must approve or reject first", c.ID)
	}
	return err
}
