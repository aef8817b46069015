package redact

import (
	"crypto/ed25519"
	"crypto/x509"
	b64 "encoding/base64"
	"encoding/pem"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

// A mint makes up secrets, so that none stands in the source.
type mint struct{ *rand.Rand }

func newMint(seed uint64) mint { return mint{rand.New(rand.NewPCG(seed, 1))} }

func (m mint) of(chars alphabet, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = chars[m.IntN(len(chars))]
	}
	return string(text)
}

func (m mint) jwt() string {
	encode := b64.RawURLEncoding.EncodeToString
	return encode([]byte(`{"alg":"HS256"}`)) + "." + encode([]byte(`{"sub":"1"}`)) + "." + m.of(base64URL, 43)
}

type sample struct{ kind, secret string }

// tokens returns one credential in each issuer's format.
func (m mint) tokens() []sample {
	an := func(n int) string { return m.of(alphanumeric, n) }
	url := func(n int) string { return m.of(base64URL, n) }
	hx := func(n int) string { return m.of(digits+"abcdef", n) }
	return []sample{
		{"github-token", "ghp_" + an(36)}, {"github-token", "ghs_" + an(36)}, {"github-token", "ghs_12345_" + m.jwt()},
		{"github-token", "github_pat_" + an(22) + "_" + an(59)},
		{"gitlab-token", "glpat-" + url(20)}, {"gitlab-token", "glpat-" + url(27) + ".01." + an(9)},
		{"atlassian-token", "ATATT3" + url(180)}, {"npm-token", "npm_" + an(36)}, {"pypi-token", "pypi-AgE" + url(150)},
		{"rubygems-token", "rubygems_" + hx(48)}, {"nuget-key", "oy2" + m.of(lower+digits, 43)},
		{"clojars-token", "CLOJARS_" + hx(60)}, {"docker-token", "dckr_pat_" + url(27)}, {"jfrog-token", "AKCp" + an(69)},
		{"circleci-token", "CCIPAT_" + an(22) + "_" + hx(40)}, {"buildkite-token", "bkua_" + hx(40)},
		{"sonar-token", "squ_" + hx(40)}, {"sourcegraph-token", "sgp_" + hx(16) + "_" + hx(40)},
		{"aws-access-key", "AKIA" + m.of(upper+"234567", 16)}, {"aws-bedrock-key", "ABSK" + an(120)},
		{"google-api-key", "AIza" + url(35)}, {"google-oauth-token", "ya29." + url(90)},
		{"google-client-secret", "GOCSPX-" + url(28)}, {"alibaba-access-key", "LTAI" + an(20)},
		{"digitalocean-token", "dop_v1_" + hx(64)}, {"heroku-key", "HRKU-" + url(60)}, {"fly-token", "fo1_" + url(43)},
		{"netlify-token", "nfp_" + an(36)}, {"supabase-token", "sbp_" + hx(40)}, {"planetscale-token", "pscale_pw_" + url(43)},
		{"databricks-token", "dapi" + hx(32)}, {"tailscale-key", "tskey-auth-" + an(12) + "-" + an(32)},
		{"terraform-token", an(14) + ".atlasv1." + an(67)}, {"pulumi-token", "pul-" + hx(40)}, {"vault-token", "hvs." + url(90)},
		{"doppler-token", "dp.pt." + an(43)}, {"1password-token", "ops_eyJ" + an(250)},
		{"grafana-token", "glsa_" + an(32) + "_" + hx(8)}, {"new-relic-key", "NRAK-" + m.of(upper+digits, 27)},
		{"sentry-token", "sntryu_" + hx(64)}, {"dynatrace-token", "dt0c01." + an(24) + "." + an(64)},
		{"anthropic-key", "sk-ant-api03-" + url(95)}, {"openrouter-key", "sk-or-v1-" + hx(64)},
		{"openai-key", "sk-" + an(48)}, {"openai-key", "sk-proj-" + url(150)}, {"huggingface-token", "hf_" + an(34)},
		{"groq-key", "gsk_" + an(52)}, {"xai-key", "xai-" + an(80)}, {"perplexity-key", "pplx-" + an(48)},
		{"replicate-token", "r8_" + an(37)}, {"langsmith-key", "lsv2_pt_" + hx(32) + "_" + hx(10)},
		{"slack-token", "xoxb-" + m.of(digits, 12) + "-" + an(24)}, {"telegram-token", m.of(digits, 10) + ":AA" + url(33)},
		{"twilio-key", "SK" + hx(32)}, {"sendgrid-key", "SG." + url(22) + "." + url(43)}, {"mailgun-key", "key-" + hx(32)},
		{"brevo-key", "xkeysib-" + hx(64) + "-" + an(16)}, {"stripe-key", "sk_live_" + an(24)},
		{"stripe-webhook-secret", "whsec_" + an(32)}, {"square-token", "sq0atp-" + url(22)}, {"shopify-token", "shpat_" + hx(32)},
		{"linear-key", "lin_api_" + an(40)}, {"notion-token", "ntn_" + an(46)}, {"figma-token", "figd_" + url(40)},
		{"postman-key", "PMAK-" + hx(24) + "-" + hx(34)}, {"jwt", m.jwt()},
		{"private-key", "AGE-SECRET-KEY-1" + m.of(upper+digits, 58)},
	}
}

func marker(kind string) string { return markerStart + kind + "]" }

func checkPlace(t *testing.T, place, secret, kind string) {
	t.Helper()
	text := strings.Replace(place, "§", secret, 1)
	if got, want := Secrets(text), strings.Replace(place, "§", marker(kind), 1); got != want {
		t.Errorf("Secrets(%q)\n got %q\nwant %q", text, got, want)
	}
}

func TestTokensAreFoundAnywhere(t *testing.T) {
	places := []string{
		"§", "It leaked §. Rotate it.", "`§`", `{"log":"a\n§\"b"}`, "export TOKEN=§\r\n", `token: "§"`,
		"Authorization: Bearer §", "https://x:§@host.test/a", "\x1b[31m§\x1b[0m", "键§键",
	}
	for seed := range uint64(20) {
		for _, token := range newMint(seed).tokens() {
			for _, place := range places {
				checkPlace(t, place, token.secret, token.kind)
			}
		}
	}
}

func TestSecretsAreFoundByPlace(t *testing.T) {
	m := newMint(1)
	key, chosen := m.of(alphanumeric, 32), "hunter"+"2"
	tests := []struct{ place, secret, kind string }{
		{"postgres://app:§@db.test:5432/app", chosen, "url-password"},
		{"redis://:§@db.test", "p@ssw" + "0rd", "url-password"},
		{"amqp://guest:§@db.test", "guest", "url-password"},
		{"mysql://a:§@db.test", key[:8] + "/" + key[8:], "url-password"},
		{"curl -u admin:§ https://a.test", chosen, "password"},
		{"curl -H 'Authorization: Basic §'", b64.StdEncoding.EncodeToString([]byte("admin:admin")), "authorization"},
		{`{"authorization": "Bearer §"}`, key, "authorization"},
		{`h.Set("Authorization", "token §")`, m.of(hex, 40), "authorization"},
		{"Proxy-Authorization: §\r\nHost: a", key, "authorization"},
		{"sent Bearer §.", key, "authorization"},
		{"password=§&user=a", chosen, "password"},
		{"Server=a;Pwd=§;User Id=b", "a;B" + "3$&x!", "password"},
		{"DB_PASSWORD=§\n", "open" + "sesame", "password"},
		{"SMTP_PASS=§", chosen, "password"},
		{"password: §", "Tr0ub" + "4dor&3", "password"},
		{`password = "§"`, "correct horse " + "battery staple", "password"},
		{`{\"password\":\"§\"}`, chosen, "password"},
		{`'password' => '§',`, `a\'b` + chosen, "password"},
		{"<password>§</password>", chosen, "password"},
		{"login --password § --verbose", chosen, "password"},
		{"aws_secret_access_key = §", m.of(alphanumeric+"+/", 40), "secret"},
		{`clientSecret := "§"`, key, "secret"},
		{"SECRET_KEY_BASE=§", m.of(hex, 128), "secret"},
		{`env["API_TOKEN"] = "§"`, key, "token"},
		{"/cb?access_token=§&state=1", key, "token"},
		{"//registry.test/:_authToken=§", key, "credential"},
		{"X-Api-Key: §", key, "api-key"},
		{"AccountKey=§;EndpointSuffix=a", m.of(alphanumeric, 86) + "==", "api-key"},
		{`{"auth": "§"}`, key, "credential"},
		{"Cookie: PHPSESSID=§; theme=dark", m.of(hex, 32), "session"},
		{"https://a.test/b?sv=1&sig=§&se=2", key + "%3D", "signature"},
		{"https://hooks.slack.com/services/§", "T0" + key[:7] + "/B0" + key[:7] + "/" + key[:24], "slack-webhook"},
		{"https://discord.com/api/webhooks/§", m.of(digits, 18) + "/" + key + key, "discord-webhook"},
		{"https://a.webhook.office.com/webhookb2/§", key + "@" + key + "/IncomingWebhook/" + key, "teams-webhook"},
	}
	for _, test := range tests {
		checkPlace(t, test.place, test.secret, test.kind)
	}
}

func TestGeneratedValuesAreSeldomMissed(t *testing.T) {
	const tries = 1000
	m := newMint(5)
	for _, place := range []string{"password: ", "token = ", "API_KEY=", "Authorization: Bearer "} {
		missed := 0
		for range tries {
			if text := place + m.of(alphanumeric, 20); Secrets(text) == text {
				missed++
			}
		}
		if missed > tries/200 {
			t.Errorf("%q: %d of %d missed", place, missed, tries)
		}
	}
}

func TestPrivateKeysGoWhole(t *testing.T) {
	m := newMint(2)
	der, err := x509.MarshalPKCS8PrivateKey(ed25519.NewKeyFromSeed([]byte(m.of(base64, ed25519.SeedSize))))
	if err != nil {
		t.Fatal(err)
	}
	armor := func(label string, headers map[string]string, body []byte) string {
		return strings.TrimSpace(string(pem.EncodeToMemory(&pem.Block{Type: label, Headers: headers, Bytes: body})))
	}
	long := []byte(m.of(base64, 1210))
	keys := []string{
		armor(keyLabel, nil, der),
		armor("OPENSSH "+keyLabel, nil, long),
		armor("PGP "+keyLabel+" BLOCK", map[string]string{"Version": "2"}, long),
		armor("RSA "+keyLabel, map[string]string{"Proc-Type": "4,ENCRYPTED", "DEK-Info": "AES-128-CBC," + m.of(hex, 32)}, long),
	}
	for _, key := range keys {
		unterminated := key[:strings.LastIndex(key, "\n")]
		for _, lineBreak := range []string{"\n", "\r\n", `\n`, `\\r\\n`, " ", "\n> ", "\n        ", "\" +\n\t\""} {
			for _, text := range []string{key, unterminated} {
				checkPlace(t, "Found:\n§\n\nPlease rotate it.", strings.ReplaceAll(text, "\n", lineBreak), "private-key")
			}
		}
		checkPlace(t, `{"private_key": "§", "a": 1}`, strings.Trim(strconv.Quote(key), `"`), "private-key")
		checkPlace(t, "PASSWORD=§", key, "private-key")
		checkPlace(t, "§", strings.ReplaceAll(key, "\n", "\n12:00:01 INFO "), "private-key")
	}
	checkPlace(t, "tls.key: §", b64.StdEncoding.EncodeToString([]byte(keys[0])), "private-key")
	checkPlace(t, "Private-Lines: 2\n§\nPrivate-MAC: 1", m.of(base64, 64)+"\n"+m.of(base64, 24), "private-key")
}

func TestEvidenceStays(t *testing.T) {
	begin, end := "-----BEGIN "+keyLabel+"-----", "-----END "+keyLabel+"-----"
	for _, text := range []string{
		"Fixed in 3f786850e387550fdab836ed7e6dc881de23001b, request 123e4567-e89b-42d3-a456-426614174000.",
		"Leaked token: CVE-2026-12345, secret: GHSA-7rjr-3q55-vv33", "X-HTTP-Method-Override: DELETE",
		"token = getToken()", "token := oauth2.NewToken(ctx)", "token = oauth2Token", `password = request.form["password"]`,
		"password: string;", "password = sha256Password", `secret = os.environ["S3_SECRET"]`, "auth::Token2Factory",
		"password=${DB_PASSWORD}", "token: ${{ secrets.GITHUB_TOKEN }}", "PASSWORD=$DB_PASS", "api_key=<your key>",
		"API_KEY=YOUR_API_KEY_HERE", "password=********", `PASSWORD = "db_password"`, `"password": "Must be 8 characters"`,
		"ghp_" + strings.Repeat("x", 36), "xoxb-" + "your-bot-token", "Tokens start with ghp_ or sk-ant-.",
		"Authorization: Bearer <token>", "Authorization: Bearer $TOKEN", "Authorization: Basic authentication is off",
		"Missing authorization: CVE-2026-12345678", "https://user:password@host.test", "https://host.test:8443/@scope/a",
		"http://allowed.test:80@evil.test/", "http://127.0.0.1:80#@evil.test", "http://[::1]:80/a@b", "ssh://git@host.test:22/a",
		"docker run -u 1000:1000 a", "PWD=/home/app2/src", "token_url=https://a.test/v2", "max_tokens=100000000",
		`"jsonwebtoken": "^9.0.2-beta1"`, "--- PASS: TestToken2", "cache_key=3f786850e387550fdab836ed7e6dc881",
		"task-" + strings.Repeat("a1", 20), "session_id=123e4567-e89b-42d3-a456-426614174000",
		"Files that start with " + begin + " are logged, up to " + end + ".", begin + "\n...\n" + end,
		"-----BEGIN PUBLIC KEY-----\n" + newMint(3).of(base64, 64) + "\n-----END PUBLIC KEY-----",
		b64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + ".e30.",
	} {
		var got string
		if allocs := testing.AllocsPerRun(1, func() { got = Secrets(text) }); got != text || allocs != 0 {
			t.Errorf("Secrets(%q) = %q in %v allocations", text, got, allocs)
		}
	}
}

func TestMarkersStay(t *testing.T) {
	for _, r := range rules() {
		if got := Secrets(marker(r.kind) + "=a"); got != marker(r.kind)+"=a" {
			t.Errorf("the marker for %s is itself redacted: %q", r.kind, got)
		}
	}
}

// fragments returns the pieces that rules look for.
func fragments() []string {
	pieces := []string{
		"-", " ", "\n", `\`, `"`, "=", ":", "@", "/", ".", "_", "a", "A1b2C3d4E5f6", "password=", `token="`, "apikey:", "://a:", "://a:b/",
		"authorization:", "bearer ", "eyJ-", "eyJhbGciOiJIUzI1.", "-----BEGIN " + keyLabel + "-----", "-----END " + keyLabel + "-----",
		"--token ", "token=A1b2C3d4", "ghp_" + strings.Repeat("a", 36), "ghs_1_eyJ", "Private-Lines: 1\n", " -u a:", markerStart, "key-" + strings.Repeat("a", 32),
	}
	for _, r := range rules() {
		pieces = append(pieces, r.literal)
	}
	return pieces
}

func TestSecretsIsIdempotentAndKeepsNoToken(t *testing.T) {
	pieces, tokens := fragments(), newMint(4).tokens()
	rapid.Check(t, func(t *rapid.T) {
		noise := rapid.SliceOfN(rapid.SampledFrom(pieces), 0, 8)
		secret := rapid.SampledFrom(tokens).Draw(t, "token").secret
		got := Secrets(strings.Join(noise.Draw(t, "before"), "") + " " + secret + " " + strings.Join(noise.Draw(t, "after"), ""))
		if strings.Contains(got, secret[len(secret)-16:]) || Secrets(got) != got {
			t.Fatalf("got %q, then %q", got, Secrets(got))
		}
	})
}

func FuzzSecrets(f *testing.F) {
	for _, piece := range fragments() {
		f.Add(piece + "A1b2C3d4E5f6A1b2C3d4E5f6" + piece)
	}
	f.Fuzz(func(t *testing.T, text string) {
		got := Secrets(text)
		if Secrets(got) != got || got != text && !strings.Contains(got, markerStart) {
			t.Fatalf("got %q, then %q", got, Secrets(got))
		}
	})
}

// BenchmarkRepeated shows that time is linear: a piece's rate is the same at
// both sizes.
func BenchmarkRepeated(b *testing.B) {
	for _, piece := range fragments() {
		for _, size := range []int{65_000, 650_000} {
			text := strings.Repeat(piece, size/len(piece))
			b.Run(fmt.Sprintf("%q/%d", piece, size), func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Secrets(text)
				}
			})
		}
	}
}
