package feedtest

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"time"

	"docket/internal/vuln"
)

// SetExploited replaces the KEV catalog. Added defaults to the fake's date.
func (s *Server) SetExploited(entries ...vuln.Exploited) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.exploited = slices.Clone(entries)
	for i, entry := range entries {
		s.exploited[i].Added = cmp.Or(entry.Added, s.options.Now()).UTC()
	}
}

// SetForecasts replaces the EPSS scores.
func (s *Server) SetForecasts(forecasts ...vuln.EPSS) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.forecasts = slices.Clone(forecasts)
}

func (s *Server) serveKEV(w http.ResponseWriter, _ *http.Request) {
	entries := make([]object, len(s.exploited))
	for i, e := range s.exploited {
		ransomware := "Unknown"
		if e.Ransomware {
			ransomware = "Known"
		}
		entries[i] = object{
			"cveID": e.ID, "vendorProject": "Example", "product": "Gateway", "vulnerabilityName": "Example Gateway flaw",
			"shortDescription": "Example Gateway has a flaw.", "requiredAction": cmp.Or(e.Action, "Apply the update."),
			"dateAdded": e.Added.Format(time.DateOnly), "dueDate": e.Added.Add(21 * day).Format(time.DateOnly),
			"knownRansomwareCampaignUse": ransomware, "notes": "", "cwes": []string{},
		}
	}
	now := s.options.Now().UTC()
	send(w, object{
		"catalogVersion": now.Format("2006.01.02"), "dateReleased": now, "count": len(entries), "vulnerabilities": entries,
	}.encode())
}

func (s *Server) serveEPSS(w http.ResponseWriter, r *http.Request) {
	today := s.options.Now().UTC().Format(time.DateOnly)
	switch dated := "epss_scores-" + today + ".csv.gz"; r.PathValue("file") {
	case "epss_scores-current.csv.gz":
		http.Redirect(w, r, "/"+dated, http.StatusFound)
	case dated:
		rows := fmt.Appendf(nil, "#model_version:v2025.03.14,score_date:%sT00:00:00Z\ncve,epss,percentile\n", today)
		for _, f := range s.forecasts {
			rows = fmt.Appendf(rows, "%s,%.5f,%.5f\n", f.ID, f.Probability, f.Percentile)
		}
		send(w, pack(rows))
	default:
		http.NotFound(w, r)
	}
}
