package config

import (
	"errors"
	"time"
)

// Webhooks configures POST /webhook. Its secret comes from the environment only.
type Webhooks struct {
	// Listen gives the webhook an address of its own; "" shares the server's.
	Listen string `yaml:"listen"`
	// MaxEventsPerMinute caps the deliveries of all authors together; 0 is no cap.
	MaxEventsPerMinute int `yaml:"max_events_per_minute"`
	// RateLimitWindowSeconds is the window of the cap on each author.
	RateLimitWindowSeconds int `yaml:"rate_limit_window_seconds"`
}

// AuthorWindow returns the window of the cap on each author.
func (w *Webhooks) AuthorWindow() time.Duration {
	return time.Duration(w.RateLimitWindowSeconds) * time.Second
}

func (w *Webhooks) complete(src *source) error {
	const perMinute, window = "webhooks.max_events_per_minute", "webhooks.rate_limit_window_seconds"
	if !src.sets(perMinute) {
		w.MaxEventsPerMinute = 300
	}
	if !src.sets(window) {
		w.RateLimitWindowSeconds = 60
	}
	switch {
	case w.MaxEventsPerMinute < 0:
		return src.fault(perMinute, errors.New("want a number of events, or 0 for no cap"))
	case w.RateLimitWindowSeconds < 1 || w.RateLimitWindowSeconds > 86400:
		return src.fault(window, errors.New("want a number of seconds from 1 to 86400"))
	case w.Listen == "":
		return nil
	}
	if err := CheckAddress(w.Listen); err != nil {
		return src.fault("webhooks.listen", err)
	}
	return nil
}
