package redact

import (
	"slices"
	"strings"
)

// rules returns the rule table. Where one literal starts with another, the
// longer comes first.
func rules() []rule {
	return slices.Concat(
		shaped("docket-token", token(upper+digits, 26), "docket_token_ docket_link_ docket_session_"),

		// Code hosts, registries and build services.
		shaped("github-token", installationToken, "ghs_"),
		shaped("github-token", token(alphanumeric, 30), "ghp_ gho_ ghu_ ghs_ ghr_"),
		shaped("github-token", token(word, 36), "github_pat_"),
		shaped("gitlab-token", dotted(20), "glpat- gldt- glrt- glptt- glcbt- gloas- glft- glsoat- glimt- glagent- GR1348941"),
		shaped("atlassian-token", token(base64URL+"=", 40), "ATATT3 ATCTT3"),
		shaped("npm-token", token(alphanumeric, 30), "npm_"),
		shaped("pypi-token", token(base64URL, 30), "pypi-AgE"),
		shaped("rubygems-token", token(hex, 48), "rubygems_"),
		shaped("nuget-key", atWordStart(token(lower+digits, 43)), "oy2"),
		shaped("clojars-token", token(alphanumeric, 60), "CLOJARS_"),
		shaped("docker-token", token(base64URL, 24), "dckr_pat_ dckr_oat_"),
		shaped("jfrog-token", atWordStart(token(alphanumeric, 56)), "AKCp cmVmdGtu"),
		shaped("circleci-token", token(word, 40), "CCIPAT_ CCIPRJ_"),
		shaped("buildkite-token", token(alphanumeric, 40), "bkua_"),
		shaped("sonar-token", token(hex, 40), "squ_ sqp_ sqa_"),
		shaped("sourcegraph-token", token(hex+"_", 40), "sgp_"),

		// Clouds and infrastructure.
		shaped("aws-access-key", atWordStart(token(upper+digits, 16)), "AKIA ASIA ABIA ACCA"),
		shaped("aws-bedrock-key", atWordStart(token(base64, 100)), "ABSK"),
		shaped("google-api-key", token(base64URL, 30), "AIza"),
		shaped("google-oauth-token", dotted(20), "ya29."),
		shaped("google-oauth-token", atWordStart(token(base64URL, 40)), "1//0"),
		shaped("google-client-secret", token(base64URL, 24), "GOCSPX-"),
		shaped("alibaba-access-key", atWordStart(token(alphanumeric, 16)), "LTAI"),
		shaped("digitalocean-token", token(hex, 64), "dop_v1_ doo_v1_ dor_v1_"),
		shaped("heroku-key", token(base64URL, 36), "HRKU-"),
		shaped("fly-token", token(base64+"_-", 40), "fo1_ fm2_"),
		shaped("netlify-token", token(alphanumeric, 36), "nfp_"),
		shaped("supabase-token", token(hex, 40), "sbp_"),
		shaped("supabase-token", token(base64URL, 24), "sb_secret_"),
		shaped("planetscale-token", token(base64URL, 32), "pscale_tkn_ pscale_pw_ pscale_oauth_"),
		shaped("databricks-token", atWordStart(token(hex, 32)), "dapi"),
		shaped("tailscale-key", token(base64URL, 30), "tskey-"),
		shaped("terraform-token", withID(alphanumeric, 14, 14, token(base64URL+"=", 60)), ".atlasv1."),
		shaped("pulumi-token", token(hex, 40), "pul-"),
		shaped("vault-token", token(base64URL, 24), "hvs. hvb. hvr."),
		shaped("doppler-token", dotted(40), "dp.pt. dp.st. dp.sa. dp.ct."),
		shaped("1password-token", token(base64+"_-", 100), "ops_eyJ"),
		shaped("grafana-token", token(base64+"_", 32), "glsa_ glc_ eyJrIjoi"),
		shaped("new-relic-key", token(upper+digits, 27), "NRAK-"),
		shaped("sentry-token", token(base64+"_", 60), "sntrys_ sntryu_"),
		shaped("dynatrace-token", dotted(24), "dt0c01."),

		// Model providers.
		shaped("anthropic-key", token(base64URL, 20), "sk-ant-"),
		shaped("openrouter-key", token(hex, 40), "sk-or-v1-"),
		shaped("openai-key", token(base64URL, 20), "sk-proj- sk-svcacct- sk-admin-"),
		shaped("openai-key", atWordStart(token(alphanumeric, 20)), "sk-"),
		shaped("huggingface-token", atWordStart(token(alphanumeric, 30)), "hf_"),
		shaped("groq-key", token(alphanumeric, 48), "gsk_"),
		shaped("xai-key", token(alphanumeric, 60), "xai-"),
		shaped("perplexity-key", token(alphanumeric, 40), "pplx-"),
		shaped("replicate-token", atWordStart(token(alphanumeric, 37)), "r8_"),
		shaped("langsmith-key", token(hex+"_", 32), "lsv2_pt_ lsv2_sk_"),

		// Chat and mail. A webhook's host stays, as evidence.
		shaped("slack-token", token(base64URL, 10), "xoxb- xoxp- xoxa- xoxr- xoxs- xoxc- xoxe- xapp-1-"),
		shaped("slack-webhook", afterLiteral(token(alphanumeric+"/", 24)),
			"hooks.slack.com/services/ hooks.slack.com/workflows/ hooks.slack.com/triggers/"),
		shaped("discord-webhook", afterLiteral(token(base64URL+"/", 50)), "discord.com/api/webhooks/ discordapp.com/api/webhooks/"),
		shaped("teams-webhook", afterLiteral(token(base64URL+"/@", 60)), "webhook.office.com/webhookb2/"),
		shaped("telegram-token", withID(digits, 8, 12, token(base64URL, 32)), ":AA"),
		shaped("twilio-key", atWordStart(token(hex, 31)), "SK0 SK1 SK2 SK3 SK4 SK5 SK6 SK7 SK8 SK9 SKa SKb SKc SKd SKe SKf"),
		shaped("sendgrid-key", atWordStart(dotted(20)), "SG."),
		shaped("mailgun-key", atWordStart(exactly(hex, 32)), "key-"),
		shaped("brevo-key", token(base64URL, 64), "xkeysib-"),

		// Payments and other services.
		shaped("stripe-key", atWordStart(token(alphanumeric, 16)), "sk_live_ sk_test_ rk_live_ rk_test_"),
		shaped("stripe-webhook-secret", token(base64, 24), "whsec_"),
		shaped("square-token", token(base64URL, 22), "sq0atp- sq0csp-"),
		shaped("shopify-token", token(hex, 32), "shpat_ shpca_ shppa_ shpss_"),
		shaped("linear-key", token(alphanumeric, 40), "lin_api_"),
		shaped("notion-token", token(alphanumeric, 40), "ntn_"),
		shaped("figma-token", token(base64URL, 40), "figd_"),
		shaped("postman-key", token(hex+"-", 50), "PMAK-"),

		// Open formats.
		shaped("jwt", atWordStart(webToken), "eyJ"),
		shaped("private-key", armoredKey, "BEGIN"),
		shaped("private-key", puttyKey, "Private-Lines:"),
		shaped("private-key", token(upper+digits, 58), "AGE-SECRET-KEY-1"),
		// The first line of a PKCS #8, RSA, EC or OpenSSH key, in base64 again.
		shaped("private-key", token(base64, 60),
			"LS0tLS1CRUdJTiBQUklWQVRF LS0tLS1CRUdJTiBSU0EgUFJJ LS0tLS1CRUdJTiBFQyBQUklW LS0tLS1CRUdJTiBPUEVOU1NI"),

		// Secrets known by their place.
		shaped("url-password", urlPassword, "://"),
		[]rule{
			{kind: "password", literal: " -u ", find: userFlag},
			{kind: "password", literal: "--user ", find: userFlag},
		},
		named("authorization", authorization, "authorization"),
		named("authorization", atWordStart(bearer), "bearer"),
		named("password", assigned(isPassword), "password passwd passphrase pwd _pass"),
		named("secret", assigned(isKey), "secret"),
		named("token", assigned(isKey), "token"),
		named("api-key", ofSecretKind(assigned(isKey)), "key"),
		named("credential", assigned(isLongKey), "auth credential"),
		named("session", assigned(isLongKey), "sessionid sessid session .sid"),
		named("signature", assigned(isLongKey), "&sig ?sig -amz-signature -goog-signature"),
	)
}

// shaped returns a rule for each of the space-separated literals.
func shaped(kind string, find finder, literals string) []rule {
	var rules []rule
	for literal := range strings.FieldsSeq(literals) {
		rules = append(rules, rule{kind: kind, literal: literal, find: find})
	}
	return rules
}

// named is shaped for literals that match in any letter case.
func named(kind string, find finder, literals string) []rule {
	rules := shaped(kind, find, literals)
	for i := range rules {
		rules[i].anyCase = true
	}
	return rules
}
