package web

import (
	"slices"

	"docket/internal/web/api"
	"docket/internal/web/auth"
)

// routes is the one table of all that is served behind the gate.
func (s *Server) routes() []auth.Route {
	return slices.Concat(
		s.pageRoutes(),
		api.Routes(s.desk, s.showPacket),
	)
}
