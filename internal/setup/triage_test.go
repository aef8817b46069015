package setup

import (
	"strings"
	"testing"

	"docket/internal/yamlfile"
)

func TestOnlyHarmlessConversionsAreTrusted(t *testing.T) {
	for text, want := range map[string]bool{
		`{"source":{"repos":["acme/gateway"]},"auto_approve":[],"auto_label":false,"hooks":[]}`: false,
		`{"auto_approve":["close"]}`:                                     true,
		`{"runner":"claude-cli"}`:                                        true,
		`{"allow_overprivileged_token":true}`:                            true,
		`{"auto_approve":"close"}`:                                       true,
		`{"router_url":"https://example.com"}`:                           true,
		`{"runner":"anthropic-api","runner_api_key_env":"GITHUB_TOKEN"}`: true,
		`{"hooks":[{"name":"webhook","url":"https://example.com"}]}`:     true,
	} {
		c, err := convertTriage(strings.NewReader(text))
		if err != nil || c.NeedsReview != want {
			t.Errorf("%s: got %+v, %v", text, c, err)
		}
	}
}

func TestAnIPv6AddressCarriesOver(t *testing.T) {
	c, err := convertTriage(strings.NewReader(`{"webhooks":{"enabled":true,"bind":"::1","port":9000}}`))
	if err != nil || c.settings["webhooks.listen"] != "[::1]:9000" {
		t.Errorf("got %+v, %v", c, err)
	}
}

func FuzzConversionAddsNoKeyOfItsOwn(f *testing.F) {
	f.Add(`{"source":{"org":"acme\nnotify:\n  x: y"},"intent_file":"a\u2028b: c","pre_filter":{"enabled":true}}`)
	f.Add(`null`)
	f.Fuzz(func(t *testing.T, text string) {
		c, err := convertTriage(strings.NewReader(text))
		if err != nil {
			return
		}
		rendered, err := c.render()
		var sections map[string]map[string]any
		if err != nil || yamlfile.Decode("docket.yml", []byte(rendered), &sections) != nil {
			return
		}
		for section, keys := range sections {
			for key := range keys {
				if c.settings[section+"."+key] == nil {
					t.Errorf("%s.%s appeared in:\n%s", section, key, rendered)
				}
			}
		}
	})
}
