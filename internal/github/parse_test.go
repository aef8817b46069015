package github

import (
	"strings"
	"testing"
	"time"
)

func TestParseRepo(t *testing.T) {
	for _, s := range []string{
		"acme/gate.way", " acme/gate.way\r\n", "github.com/acme/gate.way", "HTTPS://www.GitHub.com/acme/gate.way/",
		"git@github.com:acme/gate.way.git", "ssh://git@github.com/acme/gate.way.git",
	} {
		if got, err := ParseRepo(s); err != nil || got != (Repo{"acme", "gate.way"}) {
			t.Errorf("ParseRepo(%q) = %v, %v", s, got, err)
		}
	}
	for _, s := range []string{
		"", "acme", "acme/", "/gateway", "acme/..", "../user", "acme/gateway/issues", "acme/a b", "acme/a?b", "acme/a%2f",
		"forge.invalid/acme", "https://forge.invalid/acme/gateway", "https://user:secret@github.com/acme/gateway",
	} {
		if got, err := ParseRepo(s); err == nil || strings.Contains(err.Error(), "secret") {
			t.Errorf("ParseRepo(%q) = %v, %v; want an error without the secret", s, got, err)
		}
	}
}

func TestRepoAsText(t *testing.T) {
	for _, repo := range []Repo{{}, {"acme", "gateway"}} {
		text, _ := repo.MarshalText()
		got := Repo{"other", "name"}
		if err := got.UnmarshalText(text); err != nil || got != repo {
			t.Errorf("%#v reads back as %#v, %v", repo, got, err)
		}
	}
}

func FuzzParseRepo(f *testing.F) {
	f.Add("git@github.com:acme/gateway.git")
	f.Add("acme/gateway.git.git")
	f.Fuzz(func(t *testing.T, s string) {
		repo, err := ParseRepo(s)
		if err != nil {
			return
		}
		if again, err := ParseRepo(repo.String()); err != nil || again != repo {
			t.Errorf("%q gives %v, which reads back as %v, %v", s, repo, again, err)
		}
	})
}

func TestNextLink(t *testing.T) {
	for header, want := range map[string]string{
		``:                                  "",
		`<a>; rel="prev", <b>; rel="last"`:  "",
		`<a>; rel="prev", <b>; rel="next"`:  "b",
		`<a?l=x,y;z>;rel=next,<b>;rel=last`: "a?l=x,y;z",
		`<a>; title="next"; rel="up next"`:  "a",
	} {
		if got := nextLink(header); got != want {
			t.Errorf("nextLink(%q) = %q, want %q", header, got, want)
		}
	}
}

func FuzzNextLink(f *testing.F) {
	f.Add(`<a>; rel="prev", <b>; rel="next"`)
	f.Add(`a>; rel="next"`)
	f.Fuzz(func(t *testing.T, header string) {
		if got := nextLink(header); got != "" && !strings.Contains(header, "<"+got+">") {
			t.Errorf("nextLink(%q) = %q, which is no link in it", header, got)
		}
	})
}

func TestParseExpiry(t *testing.T) {
	want := time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC)
	for _, header := range []string{"2027-03-01 12:00:00 UTC", "2027-03-01 14:00:00 +0200"} {
		if got := parseExpiry(header); !got.Equal(want) {
			t.Errorf("parseExpiry(%q) = %v, want %v", header, got, want)
		}
	}
}
