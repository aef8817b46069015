package web

import (
	"context"
	"errors"
	"net/http"

	"docket/internal/desk"
	"docket/internal/fork"
	"docket/internal/gitstore"
	"docket/internal/rank"
)

const maxDoubts = 10

// studies holds the parts of the history page. Each has a template in
// parts/history_*.html.
type studies struct {
	fixes study[desk.RankedFixes]
	fork  study[desk.ForkStatus]
}

type historyPage struct {
	// Unavailable is why there is no history to show, or "".
	Unavailable string
	Head        gitstore.ID
	Fixes       result[desk.RankedFixes]
	Fork        result[desk.ForkStatus]
	Threat      result[threatView]
}

// Statuses lists what a fix can be in a fork.
func (historyPage) Statuses() []fork.Status { return fork.Statuses() }

// Likely reports whether a score is that of a likely fix.
func (historyPage) Likely(score float64) bool { return score >= rank.LikelyScore }

func (s *Server) showHistory(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	v := view{template: "history", Title: "History", Section: "history"}
	head, err := s.desk.Head(r.Context(), who)
	if errors.Is(err, desk.ErrNoRepository) || errors.Is(err, desk.ErrForbidden) {
		return render(s, w, r, who, v, historyPage{Unavailable: err.Error(), Threat: s.threatOf(who)})
	}
	if err != nil {
		return err
	}
	p := historyPage{Head: head, Threat: s.threatOf(who)}
	p.Fixes = s.studies.fixes.at(r.Context(), head, func(ctx context.Context) (*desk.RankedFixes, error) {
		return s.desk.RankFixes(ctx, who, head, pageSize)
	})
	// One study at a time leaves a core for the other pages.
	if !p.Fixes.Pending() {
		p.Fork = s.studies.fork.at(r.Context(), head, func(ctx context.Context) (*desk.ForkStatus, error) {
			return s.desk.CheckFork(ctx, who, head, maxDoubts)
		})
	}
	if p.Fixes.Pending() || p.Fork.Pending() {
		w.Header().Set("Refresh", "1")
	}
	return render(s, w, r, who, v, p)
}
