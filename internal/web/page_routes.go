package web

import "docket/internal/web/auth"

func (s *Server) pageRoutes() []auth.Route { return nil }
