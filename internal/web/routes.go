package web

import (
	"docket/internal/cases"
	"docket/internal/web/api"
	"docket/internal/web/auth"
)

// routes is the one table of all that is served behind the gate.
func (s *Server) routes() []auth.Route {
	pages := []auth.Route{
		{Pattern: "GET /{$}", Role: cases.Viewer, Handle: s.showInbox},
		{Pattern: "GET /cases/{id}", Role: cases.Viewer, Handle: s.showCase},
		{Pattern: "GET /cases/{id}/brief", Role: cases.Viewer, Handle: s.showBrief},
		{Pattern: "GET /cases/{id}/timeline.md", Role: cases.Viewer, Handle: s.downloadTimeline},
		{Pattern: "GET /export", Role: cases.Viewer, Handle: api.Export(s.desk)},
		{Pattern: "GET /filtered", Role: cases.Viewer, Handle: s.showFiltered},
		{Pattern: "GET /overview", Role: cases.Viewer, Handle: s.showOverview},
		{Pattern: "GET /outbox", Role: cases.Viewer, Handle: s.showOutbox},
		{Pattern: "GET /history", Role: cases.Viewer, Handle: s.showHistory},
		{Pattern: "GET /history/threat-model.md", Role: cases.Viewer, Handle: s.downloadThreatModel},
		{Pattern: "GET /packets", Role: cases.Viewer, Handle: s.showPackets},
		{Pattern: "GET /packets/{format}", Role: cases.Viewer, Handle: s.showPacket},
		{Pattern: "GET /static/{name}", Role: cases.Viewer, Handle: s.showStatic},

		{Pattern: "POST /do/decide", Role: cases.Triager, Handle: s.submit(s.decide)},
		{Pattern: "POST /do/reopen", Role: cases.Triager, Handle: s.submit(s.reopen)},
		{Pattern: "POST /do/undo", Role: cases.Triager, Handle: s.submit(s.undo)},
		{Pattern: "POST /do/uphold", Role: cases.Triager, Handle: s.submit(s.uphold)},
		{Pattern: "POST /do/justify", Role: cases.Triager, Handle: s.submit(s.justify)},
		{Pattern: "POST /do/note", Role: cases.Triager, Handle: s.submit(s.note)},
		{Pattern: "POST /do/assign", Role: cases.Triager, Handle: s.submit(s.assign)},
		{Pattern: "POST /do/due", Role: cases.Triager, Handle: s.submit(s.setDue)},
		{Pattern: "POST /do/approve", Role: cases.Triager, Handle: s.submit(s.approve)},
		{Pattern: "POST /do/override", Role: cases.Triager, Handle: s.submit(s.override)},
		{Pattern: "POST /do/reject", Role: cases.Triager, Handle: s.submit(s.reject)},
		{Pattern: "POST /do/reply", Role: cases.Triager, Handle: s.submit(s.reply)},
		{Pattern: "POST /do/remind", Role: cases.Triager, Handle: s.submit(s.remind)},
		{Pattern: "POST /do/record", Role: cases.Triager, Handle: s.submit(s.updateDisclosure)},
		{Pattern: "POST /do/embargo", Role: cases.Triager, Handle: s.submit(s.setEmbargo)},
		{Pattern: "POST /do/responded", Role: cases.Triager, Handle: s.submit(s.recordResponse)},
		{Pattern: "POST /do/propose", Role: cases.Triager, Handle: s.submit(s.proposeOnReport)},
		{Pattern: "POST /do/send", Role: cases.Triager, Handle: s.submit(s.sendEffects)},
		{Pattern: "POST /do/discard", Role: cases.Triager, Handle: s.submit(s.discardEffects)},

		{Pattern: "GET /access", Role: cases.Admin, Handle: s.showAccess},
		{Pattern: "POST /do/revoke", Role: cases.Admin, Handle: s.submit(s.revoke)},
	}
	return append(pages, api.Routes(s.desk, s.showPacket)...)
}
