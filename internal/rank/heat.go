package rank

import (
	"math"
	"path"
)

// A heat says how much more often than usual the other commits to a file, or by
// an author, announce a fix or speak of a weakness. Each is a logarithm, so 0 is usual.
type heat struct{ announced, wary float64 }

func (h heat) total() float64 { return h.announced + h.wary }

// A tally counts commits.
type tally struct{ all, announced, wary float64 }

func (t tally) plus(other tally, times float64) tally {
	return tally{t.all + times*other.all, t.announced + times*other.announced, t.wary + times*other.wary}
}

// heatIn compares a tally with the whole project's. A small one counts for little.
func (t tally) heatIn(project tally) heat {
	const usualCommits = 20
	t = t.plus(project, usualCommits/project.all)
	scale := project.all / t.all
	return heat{math.Log(scale * t.announced / project.announced), math.Log(scale * t.wary / project.wary)}
}

// tally is empty for a commit that is too wide to say anything about one file.
func (c *Commit) tally(announced bool) tally {
	const maxFiles = 8
	switch words := &c.evidence.words; {
	case c.IsMerge() || len(c.Files) == 0 || len(c.Files) > maxFiles:
		return tally{}
	case announced:
		return tally{1, 1, 1}
	case speaksOf(words[inSubject], weaknessTier) || speaksOf(words[inChangelog], weaknessTier):
		return tally{1, 0, 1}
	}
	return tally{1, 0, 0}
}

// folders returns the folders of the commit's first files, each once.
func (c *Commit) folders() []string {
	var folders []string
	for _, file := range c.Files[:min(len(c.Files), maxFixFiles)] {
		folder, _ := path.Split(file.Path())
		folders = append(folders, folder)
	}
	return sortedSet(folders)
}

// A function is known by its file and its name.
type function struct{ path, name string }

// A heatMap holds the tallies of a whole history.
type heatMap struct {
	project                 tally
	files, folders, authors map[string]tally
	fixed                   map[function]int // by announced fixes
}

// measureHeat finds the code, and the people, that security work keeps coming
// back to. No commit counts toward its own heat.
func measureHeat(commits []*Commit, announced []bool) {
	m := heatMap{tally{all: 20, announced: 1, wary: 2}, map[string]tally{}, map[string]tally{}, map[string]tally{}, map[function]int{}}
	own := make([]tally, len(commits))
	for i, c := range commits {
		if own[i] = c.tally(announced[i]); own[i].all > 0 {
			m.add(c, own[i])
		}
	}
	for i, c := range commits {
		m.measure(c, own[i])
	}
}

func (m *heatMap) add(c *Commit, own tally) {
	m.project, m.authors[c.Author.Name] = m.project.plus(own, 1), m.authors[c.Author.Name].plus(own, 1)
	for _, folder := range c.folders() {
		m.folders[folder] = m.folders[folder].plus(own, 1)
	}
	for _, file := range c.Files {
		m.files[file.Path()] = m.files[file.Path()].plus(own, 1)
		for _, name := range file.Functions {
			if own.announced > 0 {
				m.fixed[function{file.Path(), name}]++
			}
		}
	}
}

func (m *heatMap) measure(c *Commit, own tally) {
	s := &c.setting
	others := func(t tally) heat { return t.plus(own, -1).heatIn(m.project) }
	s.author = others(m.authors[c.Author.Name])
	for n, file := range c.Files[:min(len(c.Files), maxFixFiles)] {
		if h := others(m.files[file.Path()]); n == 0 || h.total() > s.file.total() {
			s.file, s.hotFile = h, file.Path()
		}
		for _, name := range file.Functions {
			if own.all > 0 && m.fixed[function{file.Path(), name}] > int(own.announced) {
				s.hotFunction = name
			}
		}
	}
	if len(c.Files) > 0 {
		folder, _ := path.Split(s.hotFile)
		s.folder = others(m.folders[folder])
	}
}
