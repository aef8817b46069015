package web

import (
	"bytes"
	"crypto/sha256"
	"embed"
	"encoding/base64"
	"encoding/hex"
	"html/template"
	"io/fs"
	"net/http"
	"path"
	"strings"
	"time"

	"docket/internal/desk"
	"docket/internal/web/auth"
)

//go:embed templates static
var files embed.FS

// assets are the embedded files, ready for use.
type assets struct {
	// pages holds each file of templates/pages, with all of templates/parts.
	pages  map[string]*template.Template
	static map[string][]byte
	// version changes with any static file, so that browsers may keep them.
	version string
	// style is the style sheet, and styleHash what lets a page carry it inside.
	style     template.CSS
	styleHash string
}

// loadAssets panics on a fault in the embedded files, which any test would meet.
func loadAssets() *assets {
	a := &assets{pages: map[string]*template.Template{}, static: map[string][]byte{}}
	parts := template.Must(template.New("").Funcs(functions()).ParseFS(files, "templates/parts/*.html"))
	for _, name := range must(fs.Glob(files, "templates/pages/*.html")) {
		a.pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(parts.Clone()).ParseFS(files, name))
	}
	all := sha256.New()
	for _, name := range must(fs.Glob(files, "static/*")) {
		content := must(files.ReadFile(name))
		a.static[path.Base(name)] = content
		all.Write(content)
	}
	a.version = hex.EncodeToString(all.Sum(nil)[:6])
	sum := sha256.Sum256(a.static["base.css"])
	a.style, a.styleHash = template.CSS(a.static["base.css"]), "'sha256-"+base64.StdEncoding.EncodeToString(sum[:])+"'"
	return a
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (s *Server) showStatic(w http.ResponseWriter, r *http.Request, _ desk.Person) error {
	assets, name := s.assets(), r.PathValue("name")
	content, ok := assets.static[name]
	if !ok {
		return auth.ErrNotFound
	}
	// Behind one address, an older process may be asked for a newer one's file.
	if r.URL.Query().Get("v") == assets.version {
		w.Header().Set("Cache-Control", "private, max-age=31536000, immutable")
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(content))
	return nil
}
