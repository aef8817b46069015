package githubtest

import (
	"net/http"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"
)

// A Fault makes some requests go wrong.
type Fault struct {
	// Method selects requests by method. Empty is any.
	Method string
	// Path is a pattern of [path.Match], such as "/repos/*/*/issues". Empty is
	// any. It also matches requests that name the repository by id, as those
	// for later pages do.
	Path string
	// Skip lets so many matching requests through first.
	Skip int
	// Times is how many requests go wrong. Zero is all of them.
	Times  int
	Effect Effect
}

// An Effect is how a request goes wrong.
type Effect struct {
	instead  handler // replaces the endpoint, which then does not act
	delivery delivery
}

// A delivery is what becomes of a reply.
type delivery int

const (
	whole delivery = iota
	halved
	dropped
	never
)

// Status answers with an HTTP status, without acting.
func Status(code int) Effect {
	return Effect{instead: func(*call) reply { return failure(code, http.StatusText(code)) }}
}

// Respond answers with exactly this, without acting. The header may be nil.
func Respond(code int, header http.Header, body string) Effect {
	return Effect{instead: func(*call) reply { return reply{status: code, header: header.Clone(), body: []byte(body)} }}
}

// PrimaryLimit answers that the hourly quota is spent, and is reset after so long.
func PrimaryLimit(reset time.Duration) Effect {
	return Effect{instead: func(c *call) reply {
		return (&quota{limit: userQuota, used: userQuota, reset: c.server.now().Add(reset)}).exceeded()
	}}
}

// SecondaryLimit answers that a secondary rate limit was passed. It sends no
// Retry-After header if retryAfter is 0.
func SecondaryLimit(retryAfter time.Duration) Effect {
	return Effect{instead: func(*call) reply {
		rep := respond(http.StatusForbidden, object{
			"message":           "You have exceeded a secondary rate limit. Please wait a few minutes before you try again.",
			"documentation_url": docsURL + "/overview/rate-limits-for-the-rest-api#about-secondary-rate-limits",
		})
		if retryAfter > 0 {
			rep = rep.with("Retry-After", strconv.Itoa(int(retryAfter.Seconds())))
		}
		return rep
	}}
}

// CutBody acts, and closes the connection halfway through the reply's body.
func CutBody() Effect { return Effect{delivery: halved} }

// DropReply acts, and closes the connection without a reply.
func DropReply() Effect { return Effect{delivery: dropped} }

// HangAfterActing acts, and sends nothing until the client gives up.
func HangAfterActing() Effect { return Effect{delivery: never} }

// Hang does not act, and sends nothing until the client gives up.
func Hang() Effect { return Effect{instead: func(*call) reply { return reply{} }, delivery: never} }

// Inject adds a fault. Where several match a request, the oldest applies.
func (s *Server) Inject(f Fault) {
	if _, err := path.Match(f.Path, ""); err != nil {
		panic("githubtest: bad fault path " + f.Path)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = append(s.faults, &f)
}

// ClearFaults removes every fault.
func (s *Server) ClearFaults() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.faults = nil
}

// effectOn uses up and returns the effect that applies to a call, if any.
func (s *Server) effectOn(c *call) Effect {
	for i, f := range s.faults {
		switch {
		case !f.matches(c):
			continue
		case f.Skip > 0:
			f.Skip--
			continue
		case f.Times == 1:
			s.faults = slices.Delete(s.faults, i, i+1)
		case f.Times > 1:
			f.Times--
		}
		return f.Effect
	}
	return Effect{}
}

func (f *Fault) matches(c *call) bool {
	if f.Method != "" && !strings.EqualFold(f.Method, c.Method) {
		return false
	}
	paths := []string{c.URL.Path}
	if repo, _ := c.findRepo(); repo != nil {
		paths = append(paths, "/repos/"+repo.name.String()+c.subpath())
	}
	return f.Path == "" || slices.ContainsFunc(paths, func(p string) bool {
		matched, _ := path.Match(f.Path, p) // Inject has checked the pattern
		return matched
	})
}
