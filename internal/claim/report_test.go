package claim_test

import (
	"errors"
	"slices"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"docket/internal/cases"
	"docket/internal/claim"
)

const (
	mailHead = "From: =?utf-8?q?R=C3=A9porter?= <reporter@example.org>\r\nSubject: =?iso-8859-1?q?D=E9bordement?=\r\n" +
		"Date: Mon, 2 Mar 2026 10:00:00 +0100\r\nMessage-ID: <1@example.org>\r\n"
	multipartMail = mailHead + "Content-Type: multipart/mixed; boundary=a\r\n\r\n" +
		"--a\r\nContent-Type: multipart/alternative; boundary=b\r\n\r\n" +
		"--b\r\nContent-Type: text/plain\r\n\r\nPlain.\r\n--b\r\nContent-Type: text/html\r\n\r\n<p>Rich.\r\n--b--\r\n" +
		"--a\r\nContent-Type: text/x-csrc; name=poc.c\r\nContent-Transfer-Encoding: base64\r\n\r\naW50IGE7\r\n" +
		"--a\r\nContent-Type: application/zip\r\nContent-Disposition: attachment; filename=crash.zip\r\n\r\nPK\r\n" +
		"--a\r\nContent-Type: application/pgp-signature; name=signature.asc\r\n\r\nsigned\r\n--a--\r\n"
)

func TestRead(t *testing.T) {
	t.Parallel()
	mail := func(body string, attachments ...string) claim.Report {
		return claim.Report{
			Title: "Débordement", Sender: "Réporter <reporter@example.org>",
			Date: time.Date(2026, time.March, 2, 9, 0, 0, 0, time.UTC), Body: body, Attachments: attachments,
		}
	}
	for _, test := range []struct {
		name, data string
		want       claim.Report
	}{
		{"a.md", "\uFEFF\r\n# Overflow\r\n\r\nText.\r\n", claim.Report{Title: "Overflow", Body: "# Overflow\n\nText."}},
		{"a.JSON", `{"summary":"Caf\u00e9","description":"In ` + "`f`" + `.\r\nText.","state":"triage"}`, claim.Report{Title: "Café", Body: "In `f`.\nText."}},
		{"utf16.txt", "\xff\xfeH\x00i\x00", claim.Report{Title: "Hi", Body: "Hi"}},
		{"a.EML", mailHead + "Content-Type: text/plain; charset=windows-1252\r\nContent-Transfer-Encoding: Quoted-Printable\r\n\r\nlib/pa=\r\nrse.c =80\r\n", mail("lib/parse.c €")},
		{"cr.eml", strings.ReplaceAll(mailHead, "\n", "") + "\rText.\r", mail("Text.")},
		{"parts.eml", multipartMail, mail("Plain.\n\nAttached file `poc.c`:\n\n```\nint a;\n```\n\nAttached file `crash.zip`, which is only in the mail.", "poc.c", "crash.zip")},
		{
			"html.eml", mailHead + "Content-Type: text/html\r\n\r\n<style>p{}</style><p>In <code>f</code>, <a href='https://forge.example/x'>here</a></p><pre>a &lt; <b>b</b>;</pre>",
			mail("In `f`, here (https://forge.example/x)\n\n```\na < b;\n```"),
		},
	} {
		got, err := claim.Read(test.name, strings.NewReader(test.data))
		if diff := cmp.Diff(test.want, got); err != nil || diff != "" {
			t.Errorf("%s: %v\n%s", test.name, err, diff)
		}
	}
}

func TestStoredTextOfAMailKeepsItsReproducer(t *testing.T) {
	t.Parallel()
	for kind, lacking := range map[string]bool{"application/zip": false, "application/pkcs7-signature": true} {
		mail := mailHead + "Content-Type: multipart/mixed; boundary=a\r\n\r\n--a\r\n\r\nIt crashes.\r\n--a\r\nContent-Type: " + kind + "; name=a.bin\r\n\r\nPK\r\n--a--\r\n"
		report, err := claim.Read("a.eml", strings.NewReader(mail))
		if err != nil {
			t.Fatal(err)
		}
		brief := claim.Unchecked(claim.Report{Title: report.Title, Body: report.Body}, errors.New("no clone"))
		if slices.Contains(brief.Missing, cases.NoReproducer) != lacking {
			t.Errorf("with %s it lacks %v", kind, brief.Missing)
		}
	}
}

func TestReadRefuses(t *testing.T) {
	t.Parallel()
	for _, test := range []struct{ name, data, want string }{
		{"a.md", " \n", "has no text"},
		{"a.pdf", "%PDF\x00", "not text"},
		{"a.eml", "just some words", "not a mail message"},
		{"a.eml", multipartMail[:strings.Index(multipartMail, "PK")+1], "cut short"},
		{"a.eml", mailHead + "Content-Type: application/pgp-encrypted\r\n\r\nVersion: 1", "encrypted"},
		{"a.eml", strings.Repeat("Content-Type: message/rfc822\r\n\r\n", 40), "nest"},
		{"a.json", `[{"description":"x"}]`, "not one object"},
		{"a.json", "It stops.", "not JSON"},
		{"a.txt", strings.Repeat("a", claim.MaxFileSize+1), "larger than"},
	} {
		_, err := claim.Read(test.name, strings.NewReader(test.data))
		if _, refused := errors.AsType[*cases.RefusedError](err); !refused || !strings.Contains(err.Error(), test.want) {
			t.Errorf("%s: %v, want a refusal with %q", test.name, err, test.want)
		}
	}
}

func FuzzReadMail(f *testing.F) {
	f.Add(multipartMail)
	f.Add(mailHead + "Content-Type: text/html\r\n\r\n<pre><a href=x>y</a>")
	f.Fuzz(func(t *testing.T, data string) {
		if report, err := claim.Read("a.eml", strings.NewReader(data)); err == nil && (report.Title == "" || !utf8.ValidString(report.Title+report.Body+report.Sender)) {
			t.Errorf("report = %+v", report)
		}
	})
}

func TestAMailIsRefusedWhereverItIsCut(t *testing.T) {
	t.Parallel()
	for _, newline := range []string{"\r\n", "\n"} {
		whole := strings.ReplaceAll(strings.TrimSpace(multipartMail), "\r\n", newline)
		for _, ending := range []string{"", newline, " " + newline + newline, newline + "A list's footer"} {
			if _, err := claim.Read("a.eml", strings.NewReader(whole+ending)); err != nil {
				t.Errorf("ending in %q: %v", ending, err)
			}
		}
		for end := range len(whole) {
			if _, err := claim.Read("a.eml", strings.NewReader(whole[:end])); err == nil {
				t.Errorf("accepted though it ends in %q", whole[max(0, end-30):end])
			}
		}
	}
}
