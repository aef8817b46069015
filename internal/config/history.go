package config

import (
	"errors"
	"net/url"
	"strconv"
	"strings"
)

// History configures the commands that read git history. All of it is
// sensitive, since it decides what an audit of the checkout gets to see.
type History struct {
	Paths    []string `yaml:"paths"`    // pathspecs, for the workspace's own repository
	Keywords string   `yaml:"keywords"` // an alternation, such as "drain|bypass"
	Packs    []string `yaml:"packs"`    // absolute paths of guard packs

	// Parent is what the project was forked from: an https URL or an absolute path.
	Parent      string   `yaml:"parent"`
	ParentPaths []string `yaml:"parent_paths"`
	Import      string   `yaml:"import"` // the commit that copied the parent's code in
	// Leads, if false, keeps "docket run" from reading history.
	Leads *bool `yaml:"leads"`
}

// Configured reports whether anything is set.
func (h *History) Configured() bool {
	return len(h.Paths)+len(h.Packs) > 0 || h.Keywords != "" || h.Parent != "" || h.Leads != nil
}

func (h *History) complete(src *source) (err error) {
	for i, pack := range h.Packs {
		if h.Packs[i], err = src.file("history.packs["+strconv.Itoa(i)+"]", pack); err != nil {
			return err
		}
	}
	return h.completeParent(src)
}

func (h *History) completeParent(src *source) (err error) {
	const key = "history.parent"
	first, _, _ := strings.Cut(h.Parent, "/")
	switch {
	case h.Parent == "" && (h.Import != "" || len(h.ParentPaths) > 0):
		return src.fault("history", errors.New("import and parent_paths need a parent"))
	case h.Parent == "":
		return nil
	case !strings.Contains(first, ":"):
		h.Parent, err = src.file(key, h.Parent)
		return err
	}
	if u, err := url.Parse(h.Parent); err != nil || u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery != "" {
		return src.fault(key, errors.New("want a folder, or an https URL without credentials or a query"))
	}
	return nil
}
