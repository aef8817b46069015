package config

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"docket/internal/cases"
	"docket/internal/vuln"
)

// Notify says where notifications go. By default they go nowhere.
type Notify struct {
	// Template is the absolute path of the template of every channel without its own.
	Template string `yaml:"template"`
	// Channels are keyed by the name under which confidential.allow may list them.
	Channels map[string]*Channel `yaml:"channels"`
}

// A Channel is one place that notifications go to. It has exactly one of URLEnv,
// WebhookEnv and Command. An address is a credential, so the configuration holds
// only the name of its variable.
type Channel struct {
	URLEnv     string `yaml:"url_env"`
	WebhookEnv string `yaml:"webhook_env"`
	SecretEnv  string `yaml:"secret_env"`
	// Command is a program and its arguments, and PassEnv the variables that it gets.
	Command []string `yaml:"command"`
	PassEnv []string `yaml:"pass_env"`

	Template string `yaml:"template"`
	// Kinds is empty for every kind.
	Kinds       []cases.Kind  `yaml:"kinds"`
	MinSeverity vuln.Severity `yaml:"min_severity"`
}

// Names returns the names of the channels, sorted.
func (n *Notify) Names() []string { return slices.Sorted(maps.Keys(n.Channels)) }

// Wants reports whether the channel is told of a case. An unrated one may be the
// worst, so it passes any MinSeverity.
func (c *Channel) Wants(kind cases.Kind, severity vuln.Severity) bool {
	return (len(c.Kinds) == 0 || slices.Contains(c.Kinds, kind)) && (severity == vuln.Unknown || severity >= c.MinSeverity)
}

func (n *Notify) complete(src *source) (err error) {
	if n.Template != "" {
		if n.Template, err = src.file("notify.template", n.Template); err != nil {
			return err
		}
	}
	for _, name := range n.Names() {
		key, channel := "notify.channels."+name, cmp.Or(n.Channels[name], &Channel{})
		if !isName(name, "-_") || isReserved(name) {
			return src.fault(key, errors.New("give the channel a name of its own, made of letters, digits, - and _"))
		}
		if err := cmp.Or(channel.complete(), n.checkPassed(channel)); err != nil {
			return src.fault(key, err)
		}
		if channel.Template == "" {
			channel.Template = n.Template
		} else if channel.Template, err = src.file(key+".template", channel.Template); err != nil {
			return err
		}
	}
	return nil
}

func (c *Channel) complete() (err error) {
	if len(c.Command) == 1 {
		c.Command = strings.Fields(c.Command[0])
	}
	ways := slices.DeleteFunc([]bool{c.URLEnv != "", c.WebhookEnv != "", len(c.Command) > 0}, func(set bool) bool { return !set })
	switch {
	case len(ways) != 1:
		return errors.New("want exactly one of url_env, webhook_env and command")
	case (c.WebhookEnv == "") != (c.SecretEnv == ""):
		return errors.New("webhook_env and secret_env go together: the secret signs each delivery")
	}
	for _, variable := range append([]string{c.URLEnv, c.WebhookEnv, c.SecretEnv}, c.PassEnv...) {
		if variable != "" && !isName(variable, "_") {
			// The value is not repeated: it may be the address itself.
			return errors.New("want the name of an environment variable, such as TEAM_CHAT_URL, and not its value")
		}
	}
	for i, kind := range c.Kinds {
		if c.Kinds[i], err = cases.ParseKind(string(kind)); err != nil {
			return err
		}
	}
	return nil
}

// checkPassed keeps the credentials of one channel from the program of another.
func (n *Notify) checkPassed(c *Channel) error {
	for _, other := range n.Channels {
		for _, variable := range c.PassEnv {
			if other != nil && variable != "" && slices.Contains([]string{other.URLEnv, other.WebhookEnv, other.SecretEnv}, variable) {
				return fmt.Errorf("%s belongs to another channel, and is passed to no program", variable)
			}
		}
	}
	return nil
}
