package config

import "strconv"

// History configures the commands that read git history. All of it is
// sensitive, since it decides what an audit of the checkout gets to see.
type History struct {
	Paths    []string `yaml:"paths"`    // pathspecs, for the workspace's own repository
	Keywords string   `yaml:"keywords"` // an alternation, such as "drain|bypass"
	Packs    []string `yaml:"packs"`    // absolute paths of guard packs
}

func (h *History) complete(src *source) (err error) {
	for i, pack := range h.Packs {
		if h.Packs[i], err = src.file("history.packs["+strconv.Itoa(i)+"]", pack); err != nil {
			return err
		}
	}
	return nil
}
