package web

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/dustin/go-humanize/english"

	"docket/internal/cases"
	"docket/internal/desk"
	"docket/internal/web/auth"
)

// maxSelected bounds the cases of one form, which is far more than a page shows.
const maxSelected = 200

// A form is a change that a person asks for.
type form struct {
	url.Values
	// who has seen the cases at the versions that the form names.
	who   desk.Person
	cases []string
}

// An action carries out a form, and says what came of it.
type action func(context.Context, form) (flash, error)

// handleOf names a case in a form, together with the version that was shown.
func handleOf(c *cases.Case) string { return c.ID.String() + "@" + strconv.Itoa(c.Version) }

func readForm(r *http.Request, who desk.Person) (form, error) {
	if err := r.ParseForm(); err != nil {
		return form{}, auth.Unreadable(err)
	}
	f := form{Values: r.PostForm, who: who}
	handles := f.Values["case"]
	if len(handles) > maxSelected {
		return form{}, cases.Refuse("a form can change at most %d cases", maxSelected)
	}
	f.who.Saw = map[cases.ID]int{}
	for _, handle := range handles {
		name, number, _ := strings.Cut(handle, "@")
		id, ok := cases.ParseID(name)
		version, err := strconv.Atoi(number)
		if !ok || err != nil {
			return form{}, cases.Refuse("%.40q is not a case with its version, such as D-42@3", handle)
		}
		if _, repeated := f.who.Saw[id]; !repeated {
			f.cases, f.who.Saw[id] = append(f.cases, id.String()), version
		}
	}
	return f, nil
}

// text returns what was written, with the line ends that were typed, not the browser's.
func (f form) text() string { return strings.ReplaceAll(f.Get("text"), "\r\n", "\n") }

// submit returns the handler of an action. The field "back" is the page that
// the form was on, and "then" the one to go on to, if that is another.
func (s *Server) submit(act action) auth.Handler {
	return func(w http.ResponseWriter, r *http.Request, who desk.Person) error {
		f, err := readForm(r, who)
		if err != nil {
			return err
		}
		done, err := act(r.Context(), f)
		if err != nil {
			return s.refuse(w, r, f, err)
		}
		done.Back = auth.LocalPath(f.Get("back"))
		s.setFlash(w, r, done)
		http.Redirect(w, r, auth.LocalPath(cmp.Or(f.Get("then"), done.Back)), http.StatusSeeOther)
		return nil
	}
}

// A refusal is why a form was not carried out.
type refusal struct {
	status  int
	Message string
	// Typed is what the person wrote, so that it is not lost.
	Typed string
}

type refusalKey struct{}

func refusalOf(ctx context.Context) *refusal {
	r, _ := ctx.Value(refusalKey{}).(*refusal)
	return r
}

// refuse shows the form's page again, as it is now, under the reason.
func (s *Server) refuse(w http.ResponseWriter, r *http.Request, f form, cause error) error {
	back, err := url.ParseRequestURI(auth.LocalPath(f.Get("back")))
	if err != nil || !f.Has("back") {
		return cause
	}
	refused := &refusal{Typed: cmp.Or(f.text(), f.Get(f.Get("outcome")))}
	refused.status, refused.Message = s.explain(r, cause)
	again := r.Clone(context.WithValue(r.Context(), refusalKey{}, refused))
	again.Method, again.URL, again.Body = http.MethodGet, back, http.NoBody
	s.ServeHTTP(w, again)
	return nil
}

// onCases refuses a form that names no case.
func (f form) onCases() error {
	if len(f.cases) == 0 {
		return cases.Refuse("no case is selected")
	}
	return nil
}

// onCase returns the only case of a form.
func (f form) onCase() (string, error) {
	if len(f.cases) != 1 {
		return "", cases.Refuse("this takes one case, and the form has %d", len(f.cases))
	}
	return f.cases[0], nil
}

// report says what became of the cases of an outcome, and of what they set off.
func report(outcome desk.Outcome, became string) flash {
	subject := english.Plural(len(outcome.Cases), "case", "")
	if len(outcome.Cases) == 1 {
		subject = outcome.Cases[0].ID.String()
	}
	return withEffects(flash{Text: fmt.Sprintf("%s · %s", subject, became)}, outcome.Effects)
}

// undoable is report for a change that can be taken back.
func undoable(outcome desk.Outcome, saw map[cases.ID]int, became string) flash {
	done := report(outcome, became)
	for _, c := range outcome.Cases {
		if c.Version != saw[c.ID] {
			done.Undo = append(done.Undo, handleOf(c))
		}
	}
	return done
}

func withEffects(done flash, tried []*cases.Effect) flash {
	for _, e := range tried {
		if e.State == cases.EffectSent {
			done.Sent++
		} else {
			done.Unsent++
		}
	}
	return done
}
