package auth

import (
	"net/http"
	"net/url"
	"time"
)

const (
	sessionCookie = "session"
	attemptCookie = "signin"
)

// cookieName keeps a neighbouring host from planting a cookie where the desk has
// https. Without it, the port tells apart the cookies of two desks on one machine.
func (g *Gate) cookieName(r *http.Request, name string) string {
	if g.secure() {
		return "__Host-docket-" + name
	}
	return "docket-" + name + (&url.URL{Host: r.Host}).Port()
}

// Cookie returns the value of one of the desk's cookies, or "".
func (g *Gate) Cookie(r *http.Request, name string) string {
	cookie, err := r.Cookie(g.cookieName(r, name))
	if err != nil {
		return ""
	}
	return cookie.Value
}

// SetCookie sets a cookie that no script can read. An empty value removes it.
func (g *Gate) SetCookie(w http.ResponseWriter, r *http.Request, name, value string, life time.Duration) {
	cookie := &http.Cookie{
		Name: g.cookieName(r, name), Value: value, Path: "/", MaxAge: int(life.Seconds()),
		HttpOnly: true, Secure: g.secure(), SameSite: http.SameSiteLaxMode,
	}
	if value == "" {
		cookie.MaxAge = -1
	}
	http.SetCookie(w, cookie)
}
