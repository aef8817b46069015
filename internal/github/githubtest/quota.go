package githubtest

import (
	"net/http"
	"strconv"
	"time"

	"docket/internal/github"
)

// Requests an hour.
const (
	anonymousQuota = 60
	actionsQuota   = 1000
	userQuota      = 5000
)

// A quota is one account's primary rate limit.
type quota struct {
	limit, used int
	reset       time.Time
}

// SetQuota gives an account a fresh hour with so many requests in it, and in
// each hour after. The empty login is for anonymous callers. At first the
// quotas are GitHub's: 5,000 for a user, 1,000 for Actions and 60 without a token.
func (s *Server) SetQuota(login string, limit int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.quotas[login] = &quota{limit: limit}
}

func (s *Server) quotaOf(login string) *quota {
	q := s.quotas[login]
	if q == nil {
		switch login {
		case "":
			q = &quota{limit: anonymousQuota}
		case github.ActionsLogin:
			q = &quota{limit: actionsQuota}
		default:
			q = &quota{limit: userQuota}
		}
		s.quotas[login] = q
	}
	if !s.now().Before(q.reset) {
		q.used, q.reset = 0, s.now().Add(time.Hour)
	}
	return q
}

func (q *quota) stamp(rep reply) reply {
	return rep.
		with("X-RateLimit-Limit", strconv.Itoa(q.limit)).
		with("X-RateLimit-Used", strconv.Itoa(q.used)).
		with("X-RateLimit-Remaining", strconv.Itoa(q.limit-q.used)).
		with("X-RateLimit-Reset", strconv.FormatInt(q.reset.Unix(), 10)).
		with("X-RateLimit-Resource", "core")
}

func (q *quota) exceeded() reply {
	return q.stamp(failure(http.StatusForbidden, "API rate limit exceeded."))
}
