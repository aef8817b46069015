package guard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"docket/internal/symbols"
)

func TestEveryBuiltinPackCompiles(t *testing.T) {
	set := Builtin()
	for _, lang := range symbols.Languages() {
		if len(set.rules[lang]().patterns) == 0 {
			t.Errorf("%s has no patterns", lang)
		}
	}
}

func loadPack(t *testing.T, text string) (*Set, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), "own.yaml")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return Load(path)
}

func TestOwnPack(t *testing.T) {
	set, err := loadPack(t, "\ufefflanguages: TypeScript\r\nexits: [refuse]\r\nfailures: [refuse]\r\nguards:\r\n"+
		"  - {class: tenancy, weight: 10, words: [Tenant], match: [\"fence(\"]}\r\n")
	if err != nil {
		t.Fatal(err)
	}
	code := []byte("if (a.tenantId !== b) refuse();\nfence(db);\n")
	guards := set.NewScanner().List("a.ts", code)
	if len(guards) != 2 || guards[0].Class != "tenancy" || guards[0].Weight != 10 || guards[1].Text != "fence(db)" {
		t.Errorf("got %+v", guards)
	}
	if guards := set.NewScanner().List("a.c", code); len(guards) != 0 {
		t.Errorf("the pack applied to another language: %+v", guards)
	}
}

func TestFaultyPacksAreRefused(t *testing.T) {
	const head = "guards:\n  - "
	for text, want := range map[string]string{
		"":                              "the pack is empty",
		"languages: [cobol]":            `no language is called "cobol"`,
		"gaurds: []":                    "gaurds",
		head + "{class: a, match: [b]}": "own.yaml:2: give the guard a weight",
		head + "{class: a, weight: 11, match: [b]}":         "a weight from 1 to 10",
		head + "{weight: 1, match: [b]}":                    "give the guard a class",
		head + "{class: a, weight: 1}":                      "matches nothing",
		head + "{weight: 1, asserts: x, match: [b]}":        `asserts is "x"`,
		head + "{class: a, weight: 1, match: ['# b']}":      "start it with a name",
		head + "{class: a, weight: 1, words: ['a*b']}":      "is no word",
		head + "{class: a, weight: 1, words: [b], when: c}": `when has "c"`,
	} {
		if _, err := loadPack(t, text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzPack(f *testing.F) {
	f.Add([]byte("guards: [{class: a, weight: 1, match: ['b('], asserts: '<', words: ['*c']}]"))
	f.Fuzz(func(_ *testing.T, data []byte) {
		if p, err := parsePack("own.yaml", data); err == nil {
			for _, lang := range symbols.Languages() {
				compile(lang, []*pack{p})
			}
		}
	})
}
