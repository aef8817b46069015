// Package webhook is the door for GitHub's deliveries. It checks the signature
// before it parses anything, and answers only once the desk has the event on disk.
package webhook

import (
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"log/slog"
	"math"
	"net/http"
	"strconv"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
)

// Receive stores a delivery, as [desk.Reception.Receive] does.
type Receive func(context.Context, desk.Delivery) (desk.Answer, error)

// A Handler answers POST /webhook.
type Handler struct {
	secret  []byte
	receive Receive
	log     *slog.Logger
	lobby   lobby
}

// New returns a handler for the deliveries that are signed with secret.
func New(secret config.Secret, receive Receive, log *slog.Logger) *Handler {
	return &Handler{secret: []byte(secret.Reveal()), receive: receive, log: log, lobby: newLobby()}
}

// A reply is the body of every response. It repeats nothing of the request.
type reply struct {
	code   int
	Status string `json:"status"`
	Reason string `json:"reason,omitempty"`
}

func refuse(code int, reason string) *reply {
	return &reply{code: code, Status: "refused", Reason: reason}
}

func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	id, event := r.Header.Get("X-GitHub-Delivery"), r.Header.Get("X-GitHub-Event")
	reply := h.answer(w, r, desk.Delivery{ID: id, Event: event})

	level := slog.LevelInfo
	attrs := []slog.Attr{slog.String("id", clip(id)), slog.String("event", clip(event)), slog.Int("code", reply.code), slog.String("status", reply.Status)}
	if reply.Reason != "" {
		attrs = append(attrs, slog.String("reason", reply.Reason))
	}
	if reply.code >= http.StatusBadRequest {
		level = slog.LevelWarn
	}
	h.log.LogAttrs(r.Context(), level, "delivery", attrs...)

	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(reply.code)
	_ = json.MarshalWrite(w, reply) // a sender who has hung up needs no answer
}

// clip bounds a header, which anyone can set, for the log.
func clip(header string) string { return header[:min(len(header), 64)] }

func (h *Handler) answer(w http.ResponseWriter, r *http.Request, delivery desk.Delivery) *reply {
	if r.ContentLength > MaxBody {
		return tooLarge()
	}
	claimed, ok := signature(r.Header)
	if !ok {
		return refuse(http.StatusUnauthorized, "X-Hub-Signature-256 is missing or malformed")
	}
	body, release, refusal := h.lobby.read(w, r)
	defer release()
	if refusal != nil {
		return refusal
	}
	mac := hmac.New(sha256.New, h.secret)
	mac.Write(body)
	if !hmac.Equal(mac.Sum(nil), claimed) {
		return refuse(http.StatusUnauthorized, "the signature does not match")
	}
	if delivery.Event == "" {
		return refuse(http.StatusBadRequest, "X-GitHub-Event is missing")
	}
	if delivery.Payload, refusal = payloadOf(r.Header, body); refusal != nil {
		return refusal
	}
	return h.store(w, r, delivery)
}

func signature(header http.Header) (_ []byte, ok bool) {
	digits, ok := strings.CutPrefix(header.Get("X-Hub-Signature-256"), "sha256=")
	sum, err := hex.DecodeString(digits)
	return sum, ok && err == nil && len(sum) == sha256.Size
}

func (h *Handler) store(w http.ResponseWriter, r *http.Request, delivery desk.Delivery) *reply {
	answer, err := h.receive(r.Context(), delivery)
	if _, refused := errors.AsType[*cases.RefusedError](err); refused {
		// A parser's message can quote the payload.
		return refuse(http.StatusBadRequest, "the payload is not the JSON of this event")
	}
	if err != nil {
		h.log.Error("cannot store a delivery", "error", err)
		return refuse(http.StatusServiceUnavailable, "the event could not be stored")
	}
	reply := &reply{code: http.StatusOK, Status: string(answer.Status), Reason: answer.Reason}
	switch answer.Status {
	case desk.Accepted:
		reply.code = http.StatusAccepted
	case desk.Capped:
		reply.code = http.StatusTooManyRequests
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(answer.RetryAfter.Seconds()))))
	case desk.Duplicate, desk.Ignored:
	}
	return reply
}
