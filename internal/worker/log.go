package worker

import (
	"context"
	"log/slog"

	"docket/internal/cases"
	"docket/internal/desk"
)

// logSummary logs what a task read and sent: ids, counts and errors, and none of
// the text of a case or an effect.
func logSummary(log *slog.Logger, summary *desk.Summary) {
	for _, r := range summary.Readings {
		switch {
		case r.Error != "":
			log.Error("source failed", "source", r.Source, "account", r.Account, "error", r.Error)
		case r.Failed():
			log.Warn("source read in part", "source", r.Source, "account", r.Account, "problems", len(r.Problems))
		default:
			log.Info("source read", "source", r.Source, "account", r.Account)
		}
	}
	for _, e := range summary.Sent {
		log := log.With("effect", e.ID.String(), "action", e.Action.Type, "state", e.State)
		switch {
		case e.State == cases.EffectSent:
			log.Info("effect sent")
		case e.Confidential:
			log.Error("effect not sent") // its error can name the case
		default:
			log.Error("effect not sent", "error", e.Error)
		}
	}
}

// warningsOnly keeps River's running commentary out of the log.
type warningsOnly struct{ slog.Handler }

func (h warningsOnly) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

func (h warningsOnly) WithAttrs(attrs []slog.Attr) slog.Handler {
	return warningsOnly{h.Handler.WithAttrs(attrs)}
}

func (h warningsOnly) WithGroup(name string) slog.Handler {
	return warningsOnly{h.Handler.WithGroup(name)}
}
