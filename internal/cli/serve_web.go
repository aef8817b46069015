package cli

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/http"

	"docket/internal/desk"
	"docket/internal/term"
	"docket/internal/web"
	"docket/internal/web/auth"
)

// mountDesk gives the web desk every address of a site that nothing else has.
func (a *app) mountDesk(d *desk.Desk, s *site, log *slog.Logger) error {
	server, err := web.New(d, web.Options{Log: log, HTTP: a.HTTP})
	if err != nil {
		return err
	}
	s.mux.Handle("/", server)
	// A delivery to the wrong site is not a person who has yet to sign in.
	s.mux.Handle("/webhook", http.NotFoundHandler())
	return nil
}

// invite prints the way in. A team's server prints no link, because whoever
// reads its output would become an admin.
func (a *app) invite(ctx context.Context, d *desk.Desk, s *site) error {
	workspace := d.Workspace()
	target, purpose := cmp.Or(workspace.Web.URL, localOrigin(s.listener.Addr().String())), "Open the desk:"
	if !workspace.Web.HasTeam() {
		who := personAt(workspace)
		link := ownLink(who)
		secret, err := d.Grant(ctx, who, &link)
		if err != nil {
			return err
		}
		target, purpose = auth.LinkURL(target, secret), "Open the desk with this link, which works once, within an hour:"
	}
	if a.json {
		return emit(a.out, map[string]string{"url": target})
	}
	a.out.Printf("%s", purpose)
	a.out.Printf("  %s", a.out.Paint(term.Command, target))
	return nil
}

// localOrigin is where a browser on this machine finds a listener's address.
func localOrigin(address string) string {
	if host, port, err := net.SplitHostPort(address); err == nil && (host == "" || net.ParseIP(host).IsUnspecified()) {
		address = net.JoinHostPort("127.0.0.1", port)
	}
	return "http://" + address
}
