package web

import (
	"context"
	"net/http"

	"github.com/dustin/go-humanize/english"

	"docket/internal/config"
	"docket/internal/desk"
)

type accessPage struct {
	Credentials []*desk.Credential
	People      []config.Member
}

func (s *Server) showAccess(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	credentials, err := s.desk.Credentials(r.Context(), who)
	if err != nil {
		return err
	}
	return render(s, w, r, who, view{template: "access", Title: "Access", Section: "access"}, accessPage{credentials, s.desk.Workspace().Web.People})
}

func (s *Server) revoke(ctx context.Context, f form) (flash, error) {
	revoked, err := s.desk.Revoke(ctx, f.who, f.Get("id"))
	return flash{Text: english.Plural(len(revoked), "credential", "") + " revoked"}, err
}
