package githubtest

import (
	"cmp"
	"encoding/base64"
	"net/http"
	"path"
	"slices"
	"strings"
)

// maxInlineFile is the longest file whose content GitHub puts in JSON.
const maxInlineFile = 1 << 20

type fileKey struct{ ref, path string }

// SetFile puts a file on the default branch, main.
func (r *Repo) SetFile(path, content string) *Repo { return r.SetFileAt("main", path, content) }

// SetFileAt puts a file at a branch, tag or commit.
func (r *Repo) SetFileAt(ref, path, content string) *Repo {
	return r.change(func() { r.files[fileKey{ref, path}] = content })
}

func (s *Server) routeFiles() {
	s.routeInRepo(http.MethodGet, "/contents/{path...}", "contents", getFile)
}

// getFile answers in the object form, and leaves out a folder's entries.
func getFile(c *call) reply {
	key := fileKey{cmp.Or(c.param("ref"), "main"), c.PathValue("path")}
	entry := object{"name": path.Base(key.path), "path": key.path}
	if content, ok := c.repo.files[key]; ok {
		entry["type"], entry["size"], entry["sha"] = "file", len(content), commitID(content)
		entry["encoding"], entry["content"] = "none", ""
		if len(content) <= maxInlineFile {
			entry["encoding"], entry["content"] = "base64", wrappedBase64(content)
		}
		return respond(http.StatusOK, entry)
	}
	for other := range c.repo.files {
		if other.ref == key.ref && strings.HasPrefix(other.path, key.path+"/") {
			entry["type"] = "dir"
			return respond(http.StatusOK, entry)
		}
	}
	return notFound()
}

// wrappedBase64 encodes in lines of 60 characters, as GitHub does.
func wrappedBase64(content string) string {
	var text []byte
	for line := range slices.Chunk([]byte(content), 45) {
		text = append(base64.StdEncoding.AppendEncode(text, line), '\n')
	}
	return string(text)
}
