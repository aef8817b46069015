package feedtest

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/klauspost/compress/zip"
)

// An Advisory is a record of OSV.
type Advisory struct {
	ID string
	// Ecosystem defaults to "Go".
	Ecosystem, Package string
	Aliases            []string
	Summary, Details   string
	Withdrawn          bool
	// Modified defaults to the fake's time.
	Modified time.Time
}

// PutAdvisories adds records, or replaces those of the same ecosystem and id.
func (s *Server) PutAdvisories(advisories ...Advisory) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, a := range advisories {
		a.Ecosystem, a.Modified = cmp.Or(a.Ecosystem, "Go"), cmp.Or(a.Modified, s.options.Now()).UTC()
		s.advisories[a.path()] = a
	}
}

// FreezeArchives keeps every all.zip as it is now, while the lists and single
// records move on.
func (s *Server) FreezeArchives() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.archived = maps.Clone(s.advisories)
}

func (a Advisory) path() string { return a.Ecosystem + "/" + a.ID }

func (a Advisory) encode() []byte {
	record := object{
		"schema_version": "1.7.5", "id": a.ID, "modified": a.Modified, "aliases": a.Aliases,
		"summary": a.Summary, "details": a.Details,
		"affected": []object{{"package": object{"ecosystem": a.Ecosystem, "name": a.Package}}},
	}
	if a.Withdrawn {
		record["withdrawn"] = a.Modified
	}
	return record.encode()
}

func (s *Server) serveOSV(w http.ResponseWriter, r *http.Request) {
	ecosystem, file := r.PathValue("ecosystem"), r.PathValue("file")
	id, isRecord := strings.CutSuffix(file, ".json")
	if a, ok := s.advisories[ecosystem+"/"+id]; ok && isRecord {
		send(w, a.encode())
		return
	}
	listed := newestFirst(s.advisories, ecosystem)
	switch {
	case len(listed) == 0:
		http.NotFound(w, r)
	case file == "modified_id.csv":
		var rows []byte
		for _, a := range listed {
			rows = fmt.Appendf(rows, "%s,%s\n", a.Modified.Format(time.RFC3339Nano), strings.TrimPrefix(a.path(), ecosystem+"/"))
		}
		send(w, rows)
	case file == "all.zip" && s.archived != nil:
		send(w, archive(newestFirst(s.archived, ecosystem)))
	case file == "all.zip":
		send(w, archive(listed))
	case file == "ecosystems.txt" && ecosystem == "":
		var lines []string
		for _, a := range listed {
			lines = append(lines, a.Ecosystem+"\n")
		}
		slices.Sort(lines)
		send(w, []byte(strings.Join(slices.Compact(lines), "")))
	default:
		http.NotFound(w, r)
	}
}

// newestFirst lists the advisories of an ecosystem, or for "" of all.
func newestFirst(advisories map[string]Advisory, ecosystem string) []Advisory {
	listed := slices.SortedFunc(maps.Values(advisories), func(a, b Advisory) int {
		return cmp.Or(b.Modified.Compare(a.Modified), strings.Compare(a.path(), b.path()))
	})
	return slices.DeleteFunc(listed, func(a Advisory) bool { return ecosystem != "" && a.Ecosystem != ecosystem })
}

func archive(advisories []Advisory) []byte {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for _, a := range advisories {
		member, err := w.Create(a.ID + ".json")
		must(err)
		_, err = member.Write(a.encode())
		must(err)
	}
	must(w.Close())
	return packed.Bytes()
}
