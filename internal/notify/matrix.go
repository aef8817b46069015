package notify

import (
	"errors"
	"net/http"
	"net/url"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/matrix"
)

// A matrixSession speaks to a home server's client API.
type matrixSession struct {
	wire
	root, token string
}

// sendToMatrix sends to each room of the address, or without any to each room joined.
func sendToMatrix(w wire, address *url.URL, m message) error {
	var settings matrix.Config
	if err := settings.SetURL(address); err != nil {
		return err
	}
	root := url.URL{Scheme: "https", Host: settings.Host, Path: "/_matrix/client/v3/"}
	if settings.DisableTLS {
		root.Scheme = "http"
	}
	s := matrixSession{wire: w, root: root.String()}
	if err := s.signIn(settings.User, settings.Password); err != nil {
		return err
	}
	rooms, err := s.join(settings.Rooms)
	if err != nil {
		return err
	}
	for _, room := range rooms {
		// The server drops a repeat of the same path from the same device.
		path := "rooms/" + url.PathEscape(room) + "/send/m.room.message/" + m.id
		if err := s.call(http.MethodPut, path, map[string]string{"msgtype": "m.text", "body": m.text}, nil); err != nil {
			return err
		}
	}
	return nil
}

// signIn takes the password for an access token where there is no user.
func (s *matrixSession) signIn(user, password string) error {
	if user == "" {
		s.token = password
		return nil
	}
	request := struct {
		Type       string            `json:"type"`
		Identifier map[string]string `json:"identifier"`
		Password   string            `json:"password"`
		Device     string            `json:"device_id"`
	}{"m.login.password", map[string]string{"type": "m.id.user", "user": user}, password, "docket"}
	var answer struct {
		Token string `json:"access_token"`
	}
	err := s.call(http.MethodPost, "login", request, &answer)
	s.token = answer.Token
	return err
}

// join returns the ids of the named rooms, or for none of the rooms joined.
func (s *matrixSession) join(names []string) (ids []string, _ error) {
	var answer struct {
		Room   string   `json:"room_id"`
		Joined []string `json:"joined_rooms"`
	}
	for _, name := range names {
		if err := s.call(http.MethodPost, "join/"+url.PathEscape(name), struct{}{}, &answer); err != nil {
			return nil, err
		}
		ids = append(ids, answer.Room)
	}
	if len(ids) > 0 {
		return ids, nil
	}
	if err := s.call(http.MethodGet, "joined_rooms", nil, &answer); err != nil {
		return nil, err
	}
	if len(answer.Joined) == 0 {
		return nil, &Error{Err: errors.New("the account is in no room: add rooms= to the address")}
	}
	return answer.Joined, nil
}

func (s *matrixSession) call(method, path string, body, answer any) error {
	e := exchange{method: method, url: s.root + path}
	if s.token != "" {
		e.authorization = "Bearer " + s.token
	}
	return s.send(e, body, answer)
}
