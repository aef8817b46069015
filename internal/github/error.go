package github

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"
	"unicode"

	"github.com/go-json-experiment/json"

	"docket/internal/escape"
)

// A Cause is the kind of a failure.
type Cause string

// The causes of failure.
const (
	// Unauthorized means that the token is missing, wrong, revoked or expired.
	Unauthorized Cause = "unauthorized"
	// Forbidden means that the account, the token or a policy does not allow the call.
	Forbidden Cause = "forbidden"
	// RateLimited means that the call may be made again at [Error.RetryAt].
	RateLimited Cause = "rate limited"
	// NotFound does not prove absence: GitHub also says it of what a token may not see.
	NotFound Cause = "not found"
	// Gone means deleted, or switched off for the repository.
	Gone Cause = "gone"
	// Invalid means that the request itself is at fault; see [Error.Details].
	Invalid Cause = "invalid"
	// Unavailable means a server error, or no whole answer in time.
	Unavailable Cause = "unavailable"
	// TooLarge means that the answer passes GitHub's size limit or ours.
	TooLarge Cause = "too large"
	// Unexpected means an answer that GitHub's API would not give.
	Unexpected Cause = "unexpected answer"
)

// An Error is a failed call. It never holds a token.
type Error struct {
	Cause Cause
	// Action says what was attempted, such as "comment on acme/gateway#7".
	Action string
	// Status is the HTTP status, or 0 when the failure has none.
	Status int
	// Message is GitHub's account of the failure, or ours, on one line.
	Message string
	// Details lists what GitHub found wrong with an invalid request.
	Details []Detail
	// RetryAt is when a rate limit ends.
	RetryAt time.Time
	// MaybeApplied is set when a write may have taken effect all the same.
	// When it is not set, the write certainly has not.
	MaybeApplied bool

	advice string // a next step more exact than the cause's own
	err    error
}

// A Detail is one objection to a request.
type Detail struct {
	Field   string `json:"field"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Section and Option name a part of the repository's report template.
	Section string `json:"section"`
	Option  string `json:"option"`
}

// CauseOf returns the cause of a failed call, or "" for any other error.
func CauseOf(err error) Cause {
	if e, ok := errors.AsType[*Error](err); ok {
		return e.Cause
	}
	return ""
}

func (e *Error) Error() string {
	var b strings.Builder
	fmt.Fprintf(&b, "%s: %s", e.Action, e.Cause)
	if e.Status != 0 {
		fmt.Fprintf(&b, " (HTTP %d)", e.Status)
	}
	if e.Message != "" {
		b.WriteString(": " + e.Message)
	}
	for _, detail := range e.Details {
		b.WriteString("; " + detail.String())
	}
	if step := e.NextStep(); step != "" {
		b.WriteString("; " + step)
	}
	return b.String()
}

// Unwrap returns the network's or the context's error, if there was one.
func (e *Error) Unwrap() error { return e.err }

// NextStep says what a person can do about the failure.
func (e *Error) NextStep() string {
	if e.MaybeApplied {
		return "GitHub may have acted on it, so look there before you send it again"
	}
	if e.advice != "" {
		return e.advice
	}
	switch e.Cause {
	case Unauthorized:
		return "set DOCKET_GITHUB_TOKEN to a token that is still valid"
	case Forbidden:
		return "check that the account and its token have access"
	case RateLimited:
		return "try again after " + e.RetryAt.UTC().Format(time.DateTime) + " UTC"
	case NotFound:
		return "check the name, and that the token may see it"
	case Gone:
		return "it was deleted or switched off, so stop referring to it"
	case Invalid:
		return "correct that and try again"
	case Unavailable:
		return "check the connection, or try again later"
	case TooLarge:
		return "read it on GitHub"
	default:
		return "check that GITHUB_API_URL is the root of GitHub's API"
	}
}

func (d Detail) String() string {
	switch d.Code {
	case "missing_section":
		return fmt.Sprintf("the report template needs a section %q", d.Section)
	case "empty_section":
		return fmt.Sprintf("section %q of the report template is empty", d.Section)
	case "unchecked_required_option":
		return fmt.Sprintf("option %q in section %q of the report template must be ticked", d.Option, d.Section)
	case "sections_out_of_order":
		return "the sections must be in the order of the report template"
	}
	return cmp.Or(d.Message, strings.TrimSpace(d.Field+" "+strings.ReplaceAll(d.Code, "_", " ")))
}

// UnmarshalJSON also reads the bare strings that some endpoints list.
func (d *Detail) UnmarshalJSON(data []byte) error {
	if json.Unmarshal(data, &d.Message) == nil {
		return nil
	}
	type fields Detail
	return decode(data, (*fields)(d))
}

// errorBody is what GitHub sends with a status of 400 or more.
type errorBody struct {
	Message          string   `json:"message"`
	DocumentationURL string   `json:"documentation_url"`
	Errors           []Detail `json:"errors"`
}

// refusal explains a response that is not a success.
func refusal(resp *response) *Error {
	var body errorBody
	// A proxy's error page is not JSON, and the status alone explains it.
	_ = decode(resp.body, &body)
	e := &Error{Cause: causeOfStatus(resp.status), Status: resp.status, Message: body.Message, Details: body.Errors}
	switch needs := resp.header.Get("X-Accepted-GitHub-Permissions"); {
	case isRateLimit(resp, body):
		e.Cause = RateLimited
	case e.Cause == Forbidden && resp.header.Get("X-GitHub-SSO") != "":
		e.advice = "authorize the token for the organization's single sign-on"
	case e.Cause == Forbidden && needs != "" && strings.HasPrefix(e.Message, "Resource not accessible by"):
		e.advice = "give the token the permission " + needs
	}
	return e
}

func causeOfStatus(status int) Cause {
	switch status {
	case http.StatusUnauthorized:
		return Unauthorized
	case http.StatusForbidden, http.StatusUnavailableForLegalReasons:
		return Forbidden
	case http.StatusNotFound:
		return NotFound
	case http.StatusGone:
		return Gone
	case http.StatusBadRequest, http.StatusConflict, http.StatusUnprocessableEntity:
		return Invalid
	case http.StatusNotAcceptable, http.StatusRequestEntityTooLarge: // GitHub refuses a huge diff with 406
		return TooLarge
	}
	if status >= http.StatusInternalServerError || status == http.StatusRequestTimeout {
		return Unavailable
	}
	return Unexpected
}

const (
	maxMessage = 300 // characters
	maxDetails = 20
)

// tidy makes all that the server said short, printable and free of the token.
func (e *Error) tidy(token string) *Error {
	e.Details = e.Details[:min(len(e.Details), maxDetails)]
	texts := []*string{&e.Message, &e.advice}
	for i := range e.Details {
		d := &e.Details[i]
		texts = append(texts, &d.Field, &d.Code, &d.Message, &d.Section, &d.Option)
	}
	for _, text := range texts {
		if token != "" {
			*text = strings.ReplaceAll(*text, token, "[token]")
		}
		words := strings.FieldsFunc(*text, func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) })
		*text = escape.Truncate(strings.TrimSuffix(strings.Join(words, " "), "."), maxMessage)
	}
	return e
}
