package web

import (
	"mime"
	"net/http"
	"slices"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/packet"
	formats "docket/internal/packet/render"
)

// packetPolicy puts a packet, which carries its own style, in an origin of its
// own where nothing runs or loads.
const packetPolicy = "sandbox; default-src 'none'; style-src 'unsafe-inline'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"

const executiveCut = "executive"

type packetsPage struct {
	Findings int
	Cuts     []packetCut
}

type packetCut struct {
	Name, Title, About string
	Formats            []formats.Format
}

func (s *Server) showPackets(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	tally, err := s.desk.Tally(r.Context(), who)
	if err != nil {
		return err
	}
	prose := slices.DeleteFunc(formats.Formats(), func(f formats.Format) bool { return f.Name != "markdown" && f.Name != "html" })
	return render(s, w, r, who, view{template: "packets", Title: "Packets", Section: "packets"}, packetsPage{
		Findings: tally.Count(cases.KindFinding, ""),
		Cuts: []packetCut{
			{"", "The whole packet", "Every finding with its evidence and patch, and what was left out. For those who fix it.", formats.Formats()},
			{executiveCut, "The executive cut", "The risks and their standing, without locations, evidence or patches.", prose},
		},
	})
}

func (s *Server) showPacket(w http.ResponseWriter, r *http.Request, who desk.Person) error {
	if err := who.RequireConfidential(); err != nil {
		return err
	}
	format, err := formats.ParseFormat(r.PathValue("format"))
	if err != nil {
		return &cases.RefusedError{Err: err}
	}
	params, name := r.URL.Query(), "packet"
	cut := packet.Cut{Only: params.Get("finding")}
	switch params.Get("cut") {
	case "":
	case executiveCut:
		cut.Executive, name = true, name+"-"+executiveCut
	default:
		return cases.Refuse("the only cut is %s", executiveCut)
	}
	p, err := s.desk.LedgerPacket(r.Context(), who, desk.PacketOptions{Cut: cut})
	if err != nil {
		return err
	}
	w.Header().Set("Content-Type", format.MediaType)
	w.Header().Set("Content-Security-Policy", packetPolicy)
	if params.Has("download") || format.Name != "html" {
		w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": name + "." + format.Extension}))
	}
	if format.Write(w, p) != nil {
		panic(http.ErrAbortHandler) // so that half a packet does not pass for a whole one
	}
	return nil
}
