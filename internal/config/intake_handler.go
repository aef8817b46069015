package config

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"docket/internal/cases"
)

// A Handler is a dispatcher or a hook: a webhook, or a program that reads JSON.
type Handler struct {
	// Name is unique among the handlers, and is its destination.
	Name string `yaml:"name"`

	URL string `yaml:"url"`
	// SecretEnv and TokenEnv name the variables with an HMAC key and a bearer token.
	SecretEnv string `yaml:"secret_env"`
	TokenEnv  string `yaml:"token_env"`
	// SignatureHeader names a further header for the signature.
	SignatureHeader string `yaml:"signature_header"`

	Program string   `yaml:"program"`
	Args    []string `yaml:"args"`

	// Payload replaces the default JSON. Its strings may hold {{placeholders}}.
	Payload map[string]any `yaml:"payload"`
	Timeout time.Duration  `yaml:"timeout"`
	// On limits a hook to some verdicts.
	On []cases.Verdict `yaml:"on"`
}

func (in *Intake) completeHandlers(src *source) error {
	taken := map[string]bool{}
	for _, list := range []struct {
		kind     string
		handlers []Handler
	}{{"dispatcher", in.Dispatchers}, {"hook", in.Hooks}} {
		for i := range list.handlers {
			h, key := &list.handlers[i], item("intake."+list.kind+"s", i)
			if h.Name == "" {
				h.Name = fmt.Sprintf("%s-%d", list.kind, i+1)
			}
			if taken[h.Name] || isReserved(h.Name) || !isName(h.Name, "-_.") {
				return src.fault(key, fmt.Errorf("the name %q must be unique, and of letters, digits and dashes", h.Name))
			}
			taken[h.Name] = true
			if len(h.On) > 0 && list.kind != "hook" {
				return src.fault(key, errors.New("only a hook takes on"))
			}
			if err := h.check(); err != nil {
				return src.fault(key, err)
			}
		}
	}
	return nil
}

func (h *Handler) check() error {
	if h.Timeout <= 0 {
		h.Timeout = 30 * time.Second
	}
	h.Program = strings.TrimSpace(h.Program)
	switch {
	case (h.URL == "") == (h.Program == ""):
		return errors.New("give either url or program")
	case h.Program != "" && h.SecretEnv+h.TokenEnv != "":
		return errors.New("a program is given no secret: remove secret_env and token_env")
	case h.Program != "":
		return nil
	}
	address, _, _ := strings.Cut(h.URL, "?")
	_, err := baseURL(address)
	return err
}
