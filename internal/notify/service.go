package notify

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/matrix"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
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
	client func() types.Service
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
		return dialect{func() types.Service { return &slack.Service{} }, nil, escapeSlack, chatLimit}, true
	case "discord":
		return dialect{func() types.Service { return &discord.Service{} }, types.Params{"json": "no", "splitlines": "no"}, escapeDiscord, chatLimit}, true
	case "telegram":
		return dialect{func() types.Service { return &telegramService{} }, nil, breakMentions, chatLimit}, true
	case "matrix":
		return dialect{func() types.Service { return &matrix.Service{} }, nil, breakMentions, chatLimit}, true
	case "ntfy":
		return dialect{func() types.Service { return &ntfy.Service{} }, nil, strings.Clone, chatLimit}, true
	case "smtp":
		return dialect{func() types.Service { return &smtp.Service{} }, types.Params{"usehtml": "no"}, strings.Clone, MaxOutput}, true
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

// Deliver sends the digest's text. The library takes no context, so a send that
// outlasts ctx is abandoned and not stopped.
func (s *Service) Deliver(ctx context.Context, _ string, d Digest) error {
	ctx, cancel := context.WithTimeout(ctx, defaultTimeout)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- s.send(d) }()
	select {
	case err := <-done:
		return err
	case <-ctx.Done():
		return unanswered(ctx.Err())
	}
}

func (s *Service) send(d Digest) (err error) {
	// The library indexes into parts that a malformed address lacks.
	defer func() {
		if recover() != nil {
			err = s.failure(nil)
		}
	}()
	client, address, params := s.dialect.client(), *s.address, types.Params{}
	if err := client.Initialize(&address, nil); err != nil {
		return s.failure(err)
	}
	if s.Name() == "smtp" && !address.Query().Has("subject") {
		params["subject"] = d.Title
	}
	if err := client.Send(cutLines(s.dialect.escape(d.Text), s.dialect.limit), &params); err != nil {
		return s.failure(err)
	}
	return nil
}

// failure keeps nothing of the library's error but its status code, since the rest
// quotes the address in forms that cannot all be recognised.
func (s *Service) failure(err error) *Error {
	if _, ok := errors.AsType[net.Error](err); ok {
		return unanswered(err)
	}
	message := s.Name() + " did not take the message"
	if code := regexp.MustCompile(`(?:^|\s)([45]\d\d)(?:$|[\s:])`).FindStringSubmatch(fmt.Sprint(err)); code != nil {
		message += " (status " + code[1] + ")"
	}
	return &Error{Err: errors.New(message + ": check the address, its options and its credentials")}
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
