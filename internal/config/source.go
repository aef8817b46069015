package config

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/yamlfile"
)

// harmless reports whether an untrusted workspace may set key. The files that
// such a key names are checked apart, by [source.file] and [source.glob].
func harmless(key string) bool {
	switch key {
	case "project", "project.name", "project.repo",
		"watch", "watch.profile", "watch.keywords", "watch.feeds", "watch.limit":
		return true
	}
	return false
}

// A source is a configuration file while it is being read.
type source struct {
	config *Config
	name   string // of the file
	folder string // that relative paths start from
	root   string
	home   string
	lines  yamlfile.Lines
	values map[string]any // what each key is set to, before it has a type

	permit    func(Setting) error
	sensitive []Setting
	listed    int // folder entries that globs have looked at
}

// read fills in the configuration. It asks permit about each sensitive setting
// as it meets it, before it opens or lists anything that the setting names.
func (w *Workspace) read(opts Options, permit func(Setting) error) error {
	src := &source{
		config: &w.Config, name: w.File, folder: w.folder(), root: w.Root, home: opts.getenv("HOME"),
		values: map[string]any{}, permit: permit,
	}
	if w.File != "" {
		if err := src.decode(); err != nil {
			return err
		}
	}
	if err := w.complete(src); err != nil {
		return err
	}
	w.sensitive = src.sensitive
	return nil
}

func (s *source) decode() error {
	if err := s.admitOutside(FileName, s.folder, s.name); err != nil {
		return err
	}
	data, err := yamlfile.ReadFile(s.name)
	if err != nil {
		return fmt.Errorf("read the configuration: %w", err)
	}
	if s.lines, err = yamlfile.DecodeLines(s.name, data, s.config); err != nil {
		return err
	}
	// Sensitive settings are taken from what the file says and not from the Go
	// values, so that no new field can escape and no new default ends a trust.
	var sections map[string]any
	if err := yamlfile.Decode(s.name, data, &sections); err != nil {
		return err
	}
	s.flatten("", sections)
	return s.admitKeys()
}

func (s *source) flatten(prefix string, entries map[string]any) {
	for key, value := range entries {
		if inner, ok := value.(map[string]any); ok && len(inner) > 0 {
			s.flatten(prefix+key+".", inner)
		} else {
			s.values[prefix+key] = value
		}
	}
}

func (s *source) admitKeys() error {
	keys := slices.DeleteFunc(slices.Sorted(maps.Keys(s.values)), harmless)
	slices.SortStableFunc(keys, func(a, b string) int { return s.lines[a] - s.lines[b] })
	for _, key := range keys {
		value, err := json.Marshal(s.values[key], json.Deterministic(true))
		if err != nil {
			return s.fault(key, err)
		}
		if err := s.admit(key, string(value)); err != nil {
			return err
		}
	}
	return nil
}

// admit notes a sensitive setting, and fails unless it is permitted.
func (s *source) admit(key, value string) error {
	return s.admitSetting(Setting{Key: key, Value: value, Line: s.lines[key]})
}

func (s *source) admitSetting(setting Setting) error {
	if err := s.permit(setting); err != nil {
		return &yamlfile.Error{Name: s.name, Line: setting.Line, Err: err}
	}
	s.sensitive = append(s.sensitive, setting)
	return nil
}

// sets reports whether the file gives key a value.
func (s *source) sets(key string) bool { return s.values[key] != nil }

// fault reports a bad value at the line of its key.
func (s *source) fault(key string, err error) error {
	return &yamlfile.Error{Name: s.name, Line: s.lines[key], Err: fmt.Errorf("%s: %w", key, err)}
}

// days checks a number of days, or fills in the preset where key is not set.
func (s *source) days(key string, value *int, preset int) error {
	const longest = 3650
	if !s.sets(key) {
		*value = preset
	}
	if *value < 1 || *value > longest {
		return s.fault(key, fmt.Errorf("want a number of days from 1 to %d", longest))
	}
	return nil
}

// checkBrackets refuses "a, b" for a list: it may mean one item or two.
func (s *source) checkBrackets(key string) error {
	if text, ok := s.values[key].(string); ok && strings.Contains(text, ",") {
		return s.fault(key, fmt.Errorf("%q has a comma: write a list in brackets, as in [one, two]", text))
	}
	return nil
}

// item is the key of a list's item.
func item(key string, index int) string { return fmt.Sprintf("%s[%d]", key, index) }
