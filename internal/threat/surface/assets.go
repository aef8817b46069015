package surface

import (
	"path"
	"slices"
	"strings"

	"docket/internal/rank"
	"docket/internal/symbols"
)

// Exposed returns the asset of a service that a class of weakness threatens
// wherever it lies, without a place, and whether the class has one.
func Exposed(class rank.Class) (Asset, bool) {
	switch class {
	case rank.DenialOfService, rank.MemorySafety, rank.Deserialization, rank.Injection:
		return Asset{Name: "the running process", Class: Authority, Holder: "its memory, time and rights", Worst: "it stops, or runs an attacker's code"}, true
	case rank.CrossSiteScripting:
		return Asset{Name: "users' browser sessions", Class: Authority, Holder: "the pages that are served", Worst: "a script or a false site acts as the user"}, true
	case rank.PathTraversal:
		return Asset{Name: "files on the host", Class: Data, Holder: "what the process can open", Worst: "files outside the intended folder are read or replaced"}, true
	default:
		return Asset{}, false
	}
}

// serviceAssets records the types that hold secrets or rights, and gives each
// entry point the one that it names, or else the process.
func (m *Map) serviceAssets(files []*file, entries []*Entry) {
	const maxTypes = 12
	var found []Asset
	for _, f := range files {
		found = append(found, sensitiveTypes(f)...)
	}
	users := map[string][]*Entry{}
	for _, e := range entries {
		for _, a := range found {
			if slices.ContainsFunc(e.own, func(fn *function) bool { return fn.body.has(a.Name) || says(fn.Name, Snake(a.Name)) }) {
				users[a.Name] = appendNew(users[a.Name], e)
			}
		}
	}
	slices.SortStableFunc(found, func(a, b Asset) int { return len(users[b.Name]) - len(users[a.Name]) })
	for _, a := range slices.Backward(found[:min(len(found), maxTypes)]) {
		for _, e := range users[a.Name] {
			if e.Asset == "" || says(path.Base(e.Group), Snake(a.Name)) {
				e.Asset = a.Name
			}
		}
	}
	for _, a := range found[:min(len(found), maxTypes)] {
		m.hold(a)
	}
	for _, e := range entries {
		switch {
		case e.Asset != "":
		case e.Kind == Route || e.Kind == Handler:
			e.Asset = m.hold(Asset{Name: "the data that is served", Class: Data, Holder: "whatever the handlers read and write", At: e.At,
				Worst: "one user reads or changes what belongs to another"})
		default:
			process, _ := Exposed(rank.DenialOfService)
			process.At = e.At
			e.Asset = m.hold(process)
		}
	}
}

// sensitiveTypes returns the structs and classes of a file that store secrets or rights.
func sensitiveTypes(f *file) []Asset {
	const secrets = "password passwd secret private_key api_key access_token refresh_token token_hash hash_token session_id credential mfa otp is_admin role permission"
	const maxAttributes = 600 // tokens
	var assets []Asset
	t := f.tokens
	for i := range t {
		name, body := t.word(i+1), span(nil)
		switch {
		case t.is(i, "type") && t.is(i+2, "struct", "{"):
			body = t.inside(i + 3)
		case (t.is(i, "struct") || t.is(i, "class")) && t.is(i+2, "{"):
			body = t.inside(i + 2)
		case t.is(i, "class") && f.lang == symbols.Python:
			// Its attributes come before its methods.
			body = t[min(len(t), i+2):min(len(t), i+maxAttributes)]
			if end := slices.IndexFunc(body, func(t symbols.Token) bool { return t.Is("def") || t.Is("class") }); end >= 0 {
				body = body[:end]
			}
		}
		if len(body) == 0 || says(name, "request response form find update create delete option param error test arg payload input result "+
			"store service server client page api handler manager controller provider") {
			continue
		}
		var fields []string
		for j := range body {
			if (j == 0 || body[j-1].Line != body[j].Line || body.is(j+1, ";") || body.is(j+1, ":")) && body[j].Kind == symbols.Word && says(body.word(j), secrets) &&
				!says(body.word(j), "mu mutex enabled disabled disallow map min max length") && body.word(j) != strings.ToUpper(body.word(j)) {
				fields = appendNew(fields, body.word(j))
			}
		}
		if len(fields) > 0 {
			assets = append(assets, Asset{Name: name, Class: Authority, Holder: "record with secrets or rights", Detail: strings.Join(fields, ", "),
				At: f.place(t[i:]), Worst: "an attacker acts under another identity or role"})
		}
	}
	return assets
}
