package mcp

import (
	"cmp"
	"context"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"docket/internal/cases"
	"docket/internal/desk"
)

// The sizes of a list.
const (
	defaultLimit = 20
	maxLimit     = 200
)

func (s *server) addTools(protocol *sdk.Server) {
	add(s, protocol, tool{name: "search", description: "List and search cases, most urgent first. A query can hold:\n" + cases.QueryHelp}, s.search)
	add(s, protocol, tool{name: "show", description: "Read one case whole: its text, evidence, suggestion, decision, log and effects."}, s.show)
	add(s, protocol, tool{name: "check", description: "Check a vulnerability report's claims against the code: each is confirmed, moved, contradicted or uncheckable. " +
		"Give one of text, file and case."}, s.check)
	add(s, protocol, tool{name: "history", description: "List the commits that changed a path, likeliest security fix first, with the reasons."}, s.history)
	add(s, protocol, tool{name: "scope", description: "Classify a flaw's description, or the records of a feed file, with the workspace's scope profile. " +
		"Give one of description and file."}, s.scope)
	add(s, protocol, tool{name: "packet", description: "Read the review packet of the findings, as Markdown. It is confidential."}, s.packet)
	add(s, protocol, tool{name: "propose", writes: true, description: "Propose a decision on an undecided case. It becomes the case's suggestion, " +
		"for a person to take or leave; nothing is decided or sent. A disposition is one of:\n" + cases.DispositionHelp}, s.propose)
}

// A stretch is the part of a list that is asked for.
type stretch struct {
	Limit  int `json:"limit,omitempty" jsonschema:"how many to list: 20 by default, at most 200"`
	Offset int `json:"offset,omitempty" jsonschema:"how many to skip"`
}

func (s *stretch) complete() error {
	if s.Limit < 0 || s.Limit > maxLimit || s.Offset < 0 || s.Offset >= 1<<31 {
		return cases.Refuse("limit takes a number from 1 to %d, and offset a count", maxLimit)
	}
	s.Limit = cmp.Or(s.Limit, defaultLimit)
	return nil
}

type searchArgs struct {
	Query string `json:"query,omitempty" jsonschema:"words and filters"`
	State string `json:"state,omitempty" jsonschema:"open (the default), waiting, deferred, held, filtered, closed or all"`
	Kind  string `json:"kind,omitempty" jsonschema:"cve, issue, pr, received, sent, finding or lead"`
	stretch
}

type searchResult struct {
	cases.Listing
	// Withheld is the same whether or not there is a confidential case.
	Withheld string `json:"withheld,omitempty"`
}

func (s *server) search(ctx context.Context, who desk.Person, args searchArgs) (result searchResult, _ error) {
	q, err := cases.ParseQuery(cmp.Or(args.State, string(cases.Open)), args.Kind, args.Query)
	if err := cmp.Or(err, args.complete()); err != nil {
		return result, err
	}
	d, err := s.open(ctx)
	if err != nil {
		return result, err
	}
	q.Limit, q.Offset = args.Limit, args.Offset
	page, err := d.Inbox(ctx, who, q)
	if result.Listing = page.Listing(q); who.PublicOnly {
		result.Withheld = "confidential cases, if there are any"
	}
	return result, err
}

type showArgs struct {
	Case string `json:"case" jsonschema:"an id such as D-42, or a ref such as CVE-2026-1234"`
}

func (s *server) show(ctx context.Context, who desk.Person, args showArgs) (*desk.File, error) {
	d, err := s.open(ctx)
	if err != nil {
		return nil, err
	}
	return d.Show(ctx, who, args.Case)
}

type proposeArgs struct {
	showArgs
	Disposition string `json:"disposition" jsonschema:"such as: in, defer 30d, or out followed by its reason"`
	Reasoning   string `json:"reasoning" jsonschema:"the evidence for it, for the person who decides"`
	Version     *int   `json:"version,omitempty" jsonschema:"the version of the case that you read; if it has changed since, nothing is saved"`
}

type proposeResult struct {
	Case       cases.Row         `json:"case"`
	Suggestion *cases.Suggestion `json:"suggestion"`
}

func (s *server) propose(ctx context.Context, who desk.Person, args proposeArgs) (proposeResult, error) {
	d, err := s.open(ctx)
	if err == nil && args.Version != nil {
		who, err = d.Seen(ctx, who, args.Case, *args.Version)
	}
	if err != nil {
		return proposeResult{}, err
	}
	c, err := d.Propose(ctx, who, args.Case, args.Disposition, args.Reasoning)
	if err != nil {
		return proposeResult{}, err
	}
	return proposeResult{c.Row(), c.Suggestion}, nil
}
