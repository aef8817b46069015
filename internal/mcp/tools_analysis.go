package mcp

import (
	"context"
	"errors"
	"path/filepath"
	"strings"

	"docket/internal/cases"
	"docket/internal/claim"
	"docket/internal/desk"
	"docket/internal/feed"
	"docket/internal/gitstore"
	"docket/internal/packet"
	"docket/internal/packet/render"
	"docket/internal/scope"
)

type repoArg struct {
	Repo string `json:"repo,omitempty" jsonschema:"the top folder of a repository inside the workspace; by default the workspace's own"`
}

type checkArgs struct {
	Text string `json:"text,omitempty" jsonschema:"the report itself"`
	File string `json:"file,omitempty" jsonschema:"a report in the workspace: mail (.eml), Markdown or text"`
	Case string `json:"case,omitempty" jsonschema:"a case whose text is the report"`
	repoArg
	Pin   string `json:"pin,omitempty" jsonschema:"the revision to check at; by default the one that the report names"`
	Filed string `json:"filed,omitempty" jsonschema:"the date on which the report was sent"`
}

type checkResult struct {
	*cases.Brief
	// Context is nil without a ledger.
	*desk.Context
}

func (s *server) check(ctx context.Context, who desk.Person, args checkArgs) (*checkResult, error) {
	report, err := s.report(ctx, who, args)
	if err != nil {
		return nil, err
	}
	dir, err := s.repository(who, args.Repo)
	if err != nil {
		return nil, err
	}
	opts := claim.Options{Pin: args.Pin, Project: strings.TrimSuffix(filepath.Base(dir), ".git"), Hidden: desk.HiddenFolders(s.workspace, who, dir)}
	if args.Filed != "" {
		if opts.Filed, err = cases.ParseDeadline(args.Filed, s.opts.Now()); err != nil {
			return nil, err
		}
	}
	repo, err := gitstore.Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	defer repo.Close()

	d, err := s.open(ctx)
	if err == nil {
		opts = d.Recall(ctx, who, dir, opts)
	} else if !errors.Is(err, desk.ErrNoLedger) {
		return nil, err
	}
	brief, err := claim.Check(ctx, repo, report, opts)
	if err != nil || d == nil {
		return &checkResult{Brief: brief}, err
	}
	known, err := d.ContextOf(ctx, who, report.Title, report.Body, brief)
	return &checkResult{brief, &known}, err
}

func (s *server) report(ctx context.Context, who desk.Person, args checkArgs) (claim.Report, error) {
	switch {
	case !exactlyOne(args.Text, args.File, args.Case):
		return claim.Report{}, cases.Refuse("give one of text, file and case")
	case args.Text != "":
		return claim.Read("the text", strings.NewReader(args.Text))
	case args.Case != "":
		file, err := s.show(ctx, who, showArgs{args.Case})
		if err != nil {
			return claim.Report{}, err
		}
		return claim.Report{Title: file.Title, Body: file.Body, Date: file.Created}, nil
	}
	file, err := s.openFile(who, args.File)
	if err != nil {
		return claim.Report{}, err
	}
	defer file.Close()
	return claim.Read(args.File, file)
}

func exactlyOne(args ...string) bool {
	given := 0
	for _, arg := range args {
		if arg != "" {
			given++
		}
	}
	return given == 1
}

type historyArgs struct {
	Path string `json:"path" jsonschema:"a file or folder, from the top of the repository"`
	repoArg
	stretch
}

func (s *server) history(ctx context.Context, who desk.Person, args historyArgs) (*desk.PathHistory, error) {
	if err := args.complete(); err != nil {
		return nil, err
	}
	dir, err := s.repository(who, args.Repo)
	if err != nil {
		return nil, err
	}
	return desk.HistoryOf(ctx, s.workspace, s.opts, who, desk.PathRequest{Repo: dir, Path: args.Path, Limit: args.Limit, Offset: args.Offset})
}

type scopeArgs struct {
	Description string   `json:"description,omitempty" jsonschema:"the description of one flaw"`
	CWEs        []string `json:"cwes,omitempty" jsonschema:"its weaknesses, such as CWE-78"`
	File        string   `json:"file,omitempty" jsonschema:"a feed in the workspace: NVD, CVE 5 or OSV, as JSON or JSON Lines, plain or gzip"`
	stretch
}

type scopeResult struct {
	Verdicts []scope.Judgement `json:"verdicts"`
	// Total counts all records, listed or not.
	Total int `json:"total"`
	// Problems names the first of the Unreadable parts of a file.
	Unreadable int      `json:"unreadable,omitzero"`
	Problems   []string `json:"problems,omitempty"`
}

func (s *server) scope(ctx context.Context, who desk.Person, args scopeArgs) (scopeResult, error) {
	if !exactlyOne(args.Description, args.File) {
		return scopeResult{}, cases.Refuse("give one of description and file")
	}
	profile, err := desk.LoadProfile(s.workspace.Watch.Profile)
	if err != nil {
		return scopeResult{}, err
	}
	if args.File != "" {
		return s.scopeFile(ctx, who, profile, args)
	}
	judgement, err := profile.JudgeText(args.Description, args.CWEs)
	return scopeResult{Verdicts: []scope.Judgement{judgement}, Total: 1}, err
}

func (s *server) scopeFile(ctx context.Context, who desk.Person, profile *scope.Profile, args scopeArgs) (result scopeResult, _ error) {
	if err := args.complete(); err != nil {
		return result, err
	}
	file, err := s.openFile(who, args.File)
	if err != nil {
		return result, err
	}
	defer file.Close()
	for batch, err := range feed.Read(ctx, args.File, file, feed.TextOnly()) {
		if err != nil {
			return result, err
		}
		for _, problem := range batch.Problems {
			if result.Unreadable++; result.Unreadable <= defaultLimit {
				result.Problems = append(result.Problems, problem.String())
			}
		}
		for i := range batch.Records {
			if result.Total++; result.Total > args.Offset && len(result.Verdicts) < args.Limit {
				result.Verdicts = append(result.Verdicts, profile.Judgement(&batch.Records[i]))
			}
		}
	}
	return result, nil
}

type packetArgs struct {
	Executive bool   `json:"executive,omitempty" jsonschema:"leave out where each flaw is and how it is triggered"`
	Finding   string `json:"finding,omitempty" jsonschema:"show only this finding, by its id or its case"`
}

type packetResult struct {
	Totals   packet.Totals `json:"totals"`
	Markdown string        `json:"markdown"`
}

func (s *server) packet(ctx context.Context, who desk.Person, args packetArgs) (result packetResult, _ error) {
	if err := who.RequireConfidential(); err != nil {
		return result, err
	}
	var request desk.PacketRequest
	request.Cut = packet.Cut{Executive: args.Executive, Only: args.Finding}
	p, _, err := desk.CompilePacket(ctx, s.workspace, s.opts, who, request)
	if err != nil {
		return result, err
	}
	var text strings.Builder
	err = render.Formats()[0].Write(&text, p)
	return packetResult{p.Totals, text.String()}, err
}
