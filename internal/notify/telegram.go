package notify

import (
	"errors"
	"strconv"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
	"github.com/nicholas-fedor/shoutrrr/pkg/util/jsonclient"
)

// telegramService replaces the library's Send, which reports success whenever a failure
// has no JSON body: after a lost connection, for one.
type telegramService struct{ telegram.Service }

// Send sends plain text, with no preview of its links, to each chat of the address.
func (s *telegramService) Send(message string, _ *types.Params) error {
	settings := s.GetConfig()
	for _, chat := range settings.Chats {
		id, thread, _ := strings.Cut(chat, ":")
		payload := telegram.SendMessagePayload{ID: id, Text: message, DisablePreview: true, DisableNotification: !settings.Notification}
		if number, err := strconv.Atoi(thread); err == nil {
			payload.MessageThreadID = &number
		}
		var answer struct {
			OK bool `json:"ok"`
		}
		if err := jsonclient.Post("https://api.telegram.org/bot"+settings.Token+"/sendMessage", &payload, &answer); err != nil {
			return err
		}
		if !answer.OK {
			return errors.New("refused")
		}
	}
	return nil
}
