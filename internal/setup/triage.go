package setup

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net"
	"os"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"docket/internal/config"
	"docket/internal/textfile"
	"docket/internal/yamlfile"
)

// triageFile configures another triage agent. Its settings carry over.
const triageFile = "triage.config.json"

// A Conversion is what a triage.config.json says, in docket's terms.
type Conversion struct {
	// Left says what did not carry over. It never repeats a value.
	Left []string
	// NeedsReview is set if the settings name a URL, a program, a variable, a key
	// or a model, or lift a safeguard. The file came with the checkout, so these
	// are not trusted until a person has read them.
	NeedsReview bool

	// old holds the settings that have yet to be converted, and settings the
	// converted ones, both under dotted keys.
	old, settings map[string]any
}

// readTriage returns nil if the project has no such file.
func readTriage(root *os.Root) (*Conversion, error) {
	data, err := textfile.ReadIn(root, triageFile, yamlfile.MaxSize)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return convertTriage(bytes.NewReader(textfile.Decode(data)))
}

func convertTriage(r io.Reader) (*Conversion, error) {
	c := &Conversion{settings: map[string]any{}}
	if err := json.UnmarshalRead(r, &c.old); err != nil {
		return nil, fmt.Errorf("%s is not a plain JSON object, so mend or move it: %w", triageFile, err)
	}
	for _, section := range []string{"source", "llm", "webhooks", "pre_filter"} {
		if inner, ok := c.old[section].(map[string]any); ok {
			delete(c.old, section)
			for key, value := range inner {
				c.old[section+"."+key] = value
			}
		}
	}
	c.convertIntake()
	c.convertModel()
	c.convertHandlers("dispatchers")
	c.convertHandlers("hooks")
	c.convertWebhooks()
	for _, key := range slices.Sorted(maps.Keys(c.old)) {
		if c.old[key] != nil {
			c.Left = append(c.Left, fmt.Sprintf("%.60q has no counterpart", key))
		}
	}
	for key := range strings.FieldsSeq(`intake.auto_approve intake.auto_label intake.dispatchers intake.hooks intake.github_app_id
		intake.github_app_private_key_path intake.github_app_private_key_env intake.allow_overprivileged_token
		llm.runner llm.base_url llm.api_key_env webhooks.listen`) {
		list, isList := c.settings[key].([]any)
		c.NeedsReview = c.NeedsReview || len(list) > 0 || (!isList && c.settings[key] != nil && c.settings[key] != false)
	}
	return c, nil
}

// take removes and returns the first of the old settings that is set.
func (c *Conversion) take(keys ...string) (value any) {
	for _, key := range keys {
		if value == nil {
			value = c.old[key]
		}
		delete(c.old, key)
	}
	return value
}

func (c *Conversion) move(to string, from ...string) {
	if value := c.take(from...); value != nil {
		c.settings[to] = value
	}
}

func (c *Conversion) convertIntake() {
	for _, name := range []string{"max_events_per_author_per_poll", "max_events_per_repo_per_poll"} {
		if value, set := c.old["source."+name]; set && value == nil {
			c.old["source."+name] = 0 // null turned the cap off
		}
	}
	if repos, _ := c.old["source.repos"].([]any); len(repos) == 1 && repos[0] == "*" {
		delete(c.old, "source.repos")
	}
	for name := range strings.FieldsSeq(`adapter org repos poll_interval_seconds watch_associations ignore_logins watch_logins
		allow_bot_logins max_events_per_author_per_poll max_events_per_repo_per_poll
		github_app_id github_app_installation_id github_app_private_key_path github_app_private_key_env`) {
		c.move("intake."+name, "source."+name)
	}
	for name := range strings.FieldsSeq(`intent_file intent_file_fallback confidence_threshold auto_approve allow_auto_pr_approval
		allow_overprivileged_token allowed_labels auto_label`) {
		c.move("intake."+name, name)
	}
	preFilter := map[string]any{}
	for _, name := range []string{"enabled", "model", "confidence_threshold"} {
		if value := c.take("pre_filter." + name); value != nil {
			preFilter[name] = value
		}
	}
	if len(preFilter) > 0 {
		c.settings["intake.pre_filter"] = preFilter
	}
	if c.take("pending_queue") != nil {
		c.Left = append(c.Left, `pending_queue: "docket import" reads that file`)
	}
}

func (c *Conversion) convertModel() {
	routed := c.old["router_url"] != nil || c.old["llm.router_url"] != nil || c.old["model"] == "clagentic:router"
	c.move("llm.runner", "runner", "llm.runner")
	c.move("llm.model", "model", "llm.model")
	c.move("llm.base_url", "runner_url", "llm.base_url", "router_url", "llm.router_url")
	c.move("llm.api_key_env", "runner_api_key_env")
	if c.settings["llm.model"] == "clagentic:router" {
		delete(c.settings, "llm.model")
	}
	if milliseconds, ok := c.take("llm_timeout_ms").(float64); ok {
		c.settings["llm.timeout"] = fmt.Sprintf("%.0fms", milliseconds)
	}
	switch {
	case c.settings["llm.runner"] != nil:
	case routed:
		c.settings["llm.runner"] = "clagentic-router"
	default:
		maps.DeleteFunc(c.settings, func(key string, _ any) bool { return strings.HasPrefix(key, "llm.") })
		c.Left = append(c.Left, "it names no runner, so no model is set: add llm.runner")
	}
}

func (c *Conversion) convertWebhooks() {
	c.move("webhooks.max_events_per_minute", "webhooks.max_events_per_minute")
	c.move("webhooks.rate_limit_window_seconds", "webhooks.rate_limit_window_seconds")
	if c.take("webhooks.secret") != nil {
		c.Left = append(c.Left, "webhooks.secret stays out of files: put it in DOCKET_WEBHOOK_SECRET")
	}
	if c.old["webhooks.path"] == "/webhook" {
		c.take("webhooks.path")
	}
	address := []any{"127.0.0.1", 8742}
	for i, key := range []string{"webhooks.bind", "webhooks.port"} {
		if value := c.take(key); value != nil {
			address[i] = value
		}
	}
	if listen := net.JoinHostPort(fmt.Sprint(address[0]), fmt.Sprint(address[1])); c.take("webhooks.enabled") == true && listen != config.DefaultListen {
		c.settings["webhooks.listen"] = listen
	}
}

// convertHandlers carries over webhooks. Modules are JavaScript, which docket
// does not load.
func (c *Conversion) convertHandlers(list string) {
	entries, _ := c.take(list).([]any)
	var handlers []any
	for i, entry := range entries {
		old, _ := entry.(map[string]any)
		if inner, ok := old["config"].(map[string]any); ok {
			maps.Copy(old, inner)
		}
		if old["name"] != "webhook" || old["url"] == nil {
			c.Left = append(c.Left, fmt.Sprintf("%s[%d] is no webhook: list a program that reads JSON under intake.%[1]s", list, i))
			continue
		}
		handler := map[string]any{"url": old["url"]}
		if old["payload"] != nil {
			handler["payload"] = old["payload"]
		}
		if milliseconds, ok := old["timeout_ms"].(float64); ok {
			handler["timeout"] = fmt.Sprintf("%.0fms", milliseconds)
		}
		if auth, ok := old["auth"].(map[string]any); ok {
			if handler["token_env"] = auth["token_env"]; auth["token_env"] == nil {
				handler["token_env"] = "INGEST_TOKEN"
			}
		}
		if old["secret"] != nil {
			variable := fmt.Sprintf("DOCKET_%s_%d_SECRET", strings.ToUpper(list), i+1)
			handler["secret_env"], handler["signature_header"] = variable, "X-Clagentic-Signature"
			c.Left = append(c.Left, fmt.Sprintf("the secret of %s[%d] stays out of files: put it in %s", list, i, variable))
		}
		handlers = append(handlers, handler)
	}
	if len(handlers) > 0 {
		c.settings["intake."+list] = handlers
	}
}

// render writes each value as JSON, which is YAML too and cannot leave its line.
func (c *Conversion) render() (string, error) {
	var b strings.Builder
	last := ""
	for _, key := range slices.Sorted(maps.Keys(c.settings)) {
		section, name, _ := strings.Cut(key, ".")
		if section != last {
			fmt.Fprintf(&b, "\n# From %s.\n%s:\n", triageFile, section)
			last = section
		}
		value, err := json.Marshal(c.settings[key], json.Deterministic(true))
		if err != nil {
			return "", fmt.Errorf("convert %s: %w", key, err)
		}
		fmt.Fprintf(&b, "  %s: %s\n", name, value)
	}
	return b.String(), nil
}
