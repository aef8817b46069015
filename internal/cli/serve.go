package cli

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/redact"
	"docket/internal/webhook"
	"docket/internal/worker"
)

func (a *app) serveCommand() *cobra.Command {
	var listen, webhookListen string
	cmd := &cobra.Command{
		Use:   "serve",
		Short: "Serve the desk in a browser, and read sources on a schedule",
		Long: `Serve the desk in a browser, read every source on a schedule and send what is
approved, until stopped. It prints a link that signs one browser in, unless a
team signs in with GitHub or OIDC; "docket token link" makes another.

GET /healthz says whether the ledger can be read. POST /webhook takes GitHub's
deliveries, and exists only when DOCKET_WEBHOOK_SECRET is set. The log goes to
standard error, as JSON with --json. Other commands work beside it, and on
PostgreSQL any number of servers share the work.`,
		Example: "  docket serve\n  DOCKET_WEBHOOK_SECRET=... docket serve --webhook-listen :8743",
		Args:    cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			workspace, err := a.workspace(cmd.Context())
			if err != nil {
				return err
			}
			if err := errors.Join(
				overrideAddress(cmd, "listen", listen, &workspace.Serve.Listen),
				overrideAddress(cmd, "webhook-listen", webhookListen, &workspace.Webhooks.Listen),
			); err != nil {
				return err
			}
			opts := a.deskOptions()
			opts.Create = true
			err = atDesk(cmd.Context(), workspace, opts, func(d *desk.Desk, _ desk.Person) error {
				return a.serve(cmd.Context(), d, a.serverLog())
			})
			if errors.Is(err, context.Canceled) {
				return nil // being stopped is how a server ends, also while it starts
			}
			return err
		},
	}
	cmd.Flags().StringVar(&listen, "listen", config.DefaultListen, "listen on this `ADDR`, in place of serve.listen")
	cmd.Flags().StringVar(&webhookListen, "webhook-listen", "", "take webhooks on an `ADDR` of their own, in place of webhooks.listen")
	return cmd
}

func overrideAddress(cmd *cobra.Command, flag, value string, setting *string) error {
	if !cmd.Flags().Changed(flag) {
		return nil
	}
	if err := config.CheckAddress(value); err != nil {
		return cases.Refuse("--%s: %w", flag, err)
	}
	*setting = value
	return nil
}

// serverLog returns a log from which anything shaped like a secret is removed.
func (a *app) serverLog() *slog.Logger {
	opts := &slog.HandlerOptions{ReplaceAttr: func(_ []string, attr slog.Attr) slog.Attr {
		if kind := attr.Value.Kind(); (kind == slog.KindString || kind == slog.KindAny) && attr.Key != slog.LevelKey {
			attr.Value = slog.StringValue(redact.Secrets(attr.Value.String()))
		}
		return attr
	}}
	if a.json {
		return slog.New(slog.NewJSONHandler(a.Stderr, opts))
	}
	return slog.New(slog.NewTextHandler(a.Stderr, opts))
}

// serve runs the listeners and the worker until ctx ends or one of them fails.
func (a *app) serve(ctx context.Context, d *desk.Desk, log *slog.Logger) (err error) {
	w, err := worker.Open(ctx, d, log)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, w.Close()) }()

	sites := routes(d, w, log)
	if err := a.mountDesk(d, sites[0], log); err != nil {
		return err
	}
	for _, s := range sites {
		if err := s.listen(ctx); err != nil {
			return err
		}
		defer s.listener.Close()
	}
	if err := a.invite(ctx, d, sites[0]); err != nil {
		return err
	}
	if !d.Workspace().Trusted {
		log.Warn("the workspace is not trusted, so nothing is sent", "next", "docket trust")
	}
	if paused, _ := d.Paused(ctx); paused { // a ledger that cannot be read fails every task, loudly
		log.Warn("the ledger is a restored backup, so nothing is sent", "next", "docket outbox resume")
	}

	group, ctx := errgroup.WithContext(ctx)
	for _, s := range sites {
		group.Go(func() error { return s.serve(ctx, log) })
	}
	group.Go(func() error { return w.Run(ctx) })
	group.Go(func() error {
		if warning := d.TokenWarning(ctx); warning != "" {
			log.Warn(warning)
		}
		return nil
	})
	err = group.Wait()
	log.Info("stopped")
	return err
}

// routes says what is served where. A webhook on an address of its own, which
// faces the internet, shares it with nothing but the health check.
func routes(d *desk.Desk, w *worker.Worker, log *slog.Logger) []*site {
	workspace := d.Workspace()
	main := newSite("desk", workspace.Serve.Listen)
	sites := []*site{main}

	if secret := workspace.Env.WebhookSecret; secret == "" {
		log.Info("no webhook, since DOCKET_WEBHOOK_SECRET is not set")
	} else {
		public := main
		if address := workspace.Webhooks.Listen; address != "" {
			public = newSite("webhook", address)
			sites = append(sites, public)
		}
		reception := d.Reception()
		public.mux.Handle("POST /webhook", webhook.New(secret, func(ctx context.Context, delivery desk.Delivery) (desk.Answer, error) {
			defer w.Nudge()
			return reception.Receive(ctx, delivery)
		}, log))
	}
	for _, s := range sites {
		s.mux.Handle("GET /healthz", health(d))
	}
	return sites
}

func health(d *desk.Desk) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Cache-Control", "no-store")
		status := `{"status":"ok"}`
		if err := d.Ping(r.Context()); err != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
			status = `{"status":"the ledger cannot be read"}`
		}
		_, _ = io.WriteString(w, status+"\n")
	}
}
