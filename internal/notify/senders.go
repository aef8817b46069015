package notify

import (
	"crypto/tls"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/discord"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/slack"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/chat/telegram"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/email/smtp"
	"github.com/nicholas-fedor/shoutrrr/pkg/services/push/ntfy"
	"github.com/nicholas-fedor/shoutrrr/pkg/types"
)

// A message is a digest as one service is to get it.
type message struct {
	// id is the same in every attempt.
	id, title, text string
}

// A sender sends a message to an address. The library reads every address. It also
// sends where it can be given the wire: its own clients follow redirects.
type sender func(w wire, address *url.URL, m message) error

func sendToSlack(w wire, address *url.URL, m message) error {
	var service slack.Service
	if err := service.Initialize(address, nil); err != nil {
		return err
	}
	token, payload := service.Config.Token, slack.CreateJSONPayload(service.Config, m.text)
	if token.IsAPIToken() {
		return w.post("https://slack.com/api/chat.postMessage", token.Authorization(), payload)
	}
	return w.send(exchange{method: http.MethodPost, url: token.WebhookURL()}, payload, nil)
}

func sendToDiscord(w wire, address *url.URL, m message) error {
	var service discord.Service
	if err := service.Initialize(address, nil); err != nil {
		return err
	}
	service.HTTPClient = w
	return service.Send(m.text, &types.Params{})
}

// sendToTelegram sends plain text, with no preview of its links, to each chat of the address.
func sendToTelegram(w wire, address *url.URL, m message) error {
	var service telegram.Service
	if err := service.Initialize(address, nil); err != nil {
		return err
	}
	settings := service.GetConfig()
	for _, chat := range settings.Chats {
		id, thread, _ := strings.Cut(chat, ":")
		payload := struct {
			Chat      string `json:"chat_id"`
			Thread    int    `json:"message_thread_id,omitzero"`
			Text      string `json:"text"`
			NoPreview bool   `json:"disable_web_page_preview"`
			Silent    bool   `json:"disable_notification"`
		}{Chat: id, Text: m.text, NoPreview: true, Silent: !settings.Notification}
		payload.Thread, _ = strconv.Atoi(thread) // 0 is the chat itself
		if err := w.post("https://api.telegram.org/bot"+settings.Token+"/sendMessage", "", payload); err != nil {
			return err
		}
	}
	return nil
}

func sendToNtfy(w wire, address *url.URL, m message) error {
	var service ntfy.Service
	if err := service.Initialize(address, nil); err != nil {
		return err
	}
	if service.Config.DisableTLSVerification {
		unverified := &tls.Config{InsecureSkipVerify: true} //nolint:gosec // the address asks for it
		w.next = &http.Transport{Proxy: http.ProxyFromEnvironment, TLSClientConfig: unverified, DisableKeepAlives: true}
	}
	service.SetHTTPClient(&http.Client{Transport: w})
	return service.Send(m.text, &types.Params{})
}

func sendMail(_ wire, address *url.URL, m message) error {
	var service smtp.Service
	if err := service.Initialize(address, nil); err != nil {
		return err
	}
	params := types.Params{}
	if !address.Query().Has("subject") {
		params["subject"] = m.title
	}
	return service.Send(m.text, &params)
}
