package notify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// A Service is a chat or mail service, reached through shoutrrr. Only the services
// whose markup is known here are linked in, so that outside text stays text.
type Service struct {
	address *url.URL
	dialect dialect
}

// A dialect is what one service needs.
type dialect struct {
	send sender
	// plain overrides the options of an address that would give text a meaning.
	plain  types.Params
	escape func(string) string
	// limit is the longest message in bytes.
	limit int
}

func dialectOf(scheme string) (dialect, bool) {
	const chatLimit = 3800
	switch scheme {
	case "slack":
		return dialect{sendToSlack, nil, escapeSlack, chatLimit}, true
	case "discord":
		return dialect{sendToDiscord, types.Params{"json": "no", "splitlines": "no"}, escapeDiscord, chatLimit}, true
	case "telegram":
		return dialect{sendToTelegram, nil, breakMentions, chatLimit}, true
	case "matrix":
		return dialect{sendToMatrix, nil, breakMentions, chatLimit}, true
	case "ntfy":
		return dialect{sendToNtfy, nil, strings.Clone, chatLimit}, true
	case "smtp":
		return dialect{sendMail, types.Params{"usehtml": "no"}, strings.Clone, MaxOutput}, true
	}
	return dialect{}, false
}

// ParseService reads a shoutrrr address, or a webhook's address as Slack or Discord
// shows it. It uses no network.
func ParseService(address string) (*Service, error) {
	u, err := url.Parse(fromWebhook(address))
	if err != nil {
		return nil, errors.New("the address is not a URL: percent-encode any special character in its password")
	}
	d, known := dialectOf(u.Scheme)
	if !known {
		return nil, errors.New("the address must start with slack://, discord://, telegram://, ntfy://, matrix:// or smtp://")
	}
	query := u.Query()
	for key := range query {
		if _, overridden := d.plain[strings.ToLower(key)]; overridden {
			query.Del(key)
		}
	}
	for key, value := range d.plain {
		query.Set(key, value)
	}
	u.RawQuery = query.Encode()
	return &Service{u, d}, nil
}

func fromWebhook(address string) string {
	if token, ok := strings.CutPrefix(address, "https://hooks.slack.com/services/"); ok {
		return "slack://hook:" + strings.ReplaceAll(token, "/", "-") + "@webhook"
	}
	if rest, ok := strings.CutPrefix(address, "https://discord.com/api/webhooks/"); ok {
		path, query, _ := strings.Cut(rest, "?")
		id, token, _ := strings.Cut(path, "/")
		return "discord://" + token + "@" + id + "?" + query
	}
	return address
}

// Name returns the service's scheme, which is no secret.
func (s *Service) Name() string { return s.address.Scheme }

// Deliver makes one attempt to send the digest's text. The library's mail takes no
// context, so mail that outlasts ctx is abandoned and not stopped.
func (s *Service) Deliver(ctx context.Context, key string, d Digest) error {
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	m := message{DeliveryID(key), d.Title, cutLines(s.dialect.escape(d.Text), s.dialect.limit)}
	done := make(chan error, 1)
	go func() { done <- s.send(wire{ctx: ctx}, m) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return unanswered(ctx.Err())
	}
}

func (s *Service) send(w wire, m message) (err error) {
	// The library indexes into parts that a malformed address lacks.
	defer func() {
		if recover() != nil {
			err = s.failure(nil)
		}
	}()
	address := *s.address
	if err := s.dialect.send(w, &address, m); err != nil {
		return s.failure(err)
	}
	return nil
}

// failure keeps nothing of the library's error but its status code, since the rest
// quotes the address in forms that cannot all be recognised.
func (s *Service) failure(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	if _, ok := errors.AsType[net.Error](err); ok {
		return unanswered(err)
	}
	text := s.Name() + " did not take the message"
	if code := regexp.MustCompile(`(?:^|\s)([45]\d\d)(?:$|[\s:])`).FindStringSubmatch(fmt.Sprint(err)); code != nil {
		text += " (status " + code[1] + ")"
	}
	return &Error{Err: errors.New(text + ": check the address, its options and its credentials")}
}

// cutLines drops the lines that pass a limit, and says how many.
func cutLines(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	end := strings.LastIndexByte(text[:limit], '\n')
	if end < 0 {
		end = limit
	}
	return fmt.Sprintf("%s\n… cut here; lines left out: %d", strings.ToValidUTF8(text[:end], ""), max(strings.Count(text[end:], "\n"), 1))
}

// breakMentions puts a word joiner after each "@", so that nobody is called.
func breakMentions(text string) string { return strings.ReplaceAll(text, "@", "@\u2060") }

func escapeSlack(text string) string {
	return strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;").Replace(breakMentions(text))
}

func escapeDiscord(text string) string {
	var pairs []string
	for _, mark := range "\\*_~|`[]<>#" {
		pairs = append(pairs, string(mark), `\`+string(mark))
	}
	return strings.NewReplacer(pairs...).Replace(breakMentions(text))
}
