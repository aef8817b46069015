package llm

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"docket/internal/remote"
	"docket/internal/textfile"
)

const maxResponse = 1 << 20

type message struct {
	Role    string `json:"role"`
	Content string `json:"content"`
}

type request struct {
	Model     string    `json:"model"`
	MaxTokens int       `json:"max_tokens,omitzero"`
	System    string    `json:"system,omitempty"`
	Messages  []message `json:"messages,omitempty"`
	Prompt    string    `json:"prompt,omitempty"`
}

// anthropicUsage is also what the claude program reports.
type anthropicUsage struct {
	Input        int `json:"input_tokens"`
	Output       int `json:"output_tokens"`
	CacheRead    int `json:"cache_read_input_tokens"`
	CacheWritten int `json:"cache_creation_input_tokens"`
}

func (u anthropicUsage) total() int { return u.Input + u.Output + u.CacheRead + u.CacheWritten }

func (c *Client) askAnthropic(ctx context.Context, p Prompt) (Answer, error) {
	if c.Key == "" {
		return Answer{}, &Error{Cause: Misconfigured, Message: c.Settings.APIKeyEnv + " is not set"}
	}
	header := http.Header{"X-Api-Key": {c.Key.Reveal()}, "Anthropic-Version": {"2023-06-01"}}
	body, err := c.post(ctx, strings.TrimSuffix(c.Settings.BaseURL, "/v1")+"/v1/messages", header, request{
		Model: p.Model, MaxTokens: maxAnswerTokens, System: p.System, Messages: []message{{"user", p.User}},
	})
	if err != nil {
		return Answer{}, err
	}
	var reply struct {
		Model   string `json:"model"`
		Content []struct {
			Text string `json:"text"`
		} `json:"content"`
		Usage anthropicUsage `json:"usage"`
	}
	if decode(body, &reply) != nil || reply.Content == nil {
		return Answer{}, notAnAnswer()
	}
	var text strings.Builder
	for _, block := range reply.Content {
		text.WriteString(block.Text)
	}
	return Answer{Text: text.String(), Model: reply.Model, Tokens: reply.Usage.total()}, nil
}

// askOpenAI sets no limit on the answer: servers disagree on that field's name,
// and refuse the one that they do not know.
func (c *Client) askOpenAI(ctx context.Context, p Prompt) (Answer, error) {
	body, err := c.post(ctx, c.Settings.BaseURL+"/chat/completions", c.bearer(), request{
		Model: p.Model, Messages: []message{{"system", p.System}, {"user", p.User}},
	})
	if err != nil {
		return Answer{}, err
	}
	var reply struct {
		Model   string `json:"model"`
		Choices []struct {
			Message message `json:"message"`
		} `json:"choices"`
		Usage struct {
			Prompt     int `json:"prompt_tokens"`
			Completion int `json:"completion_tokens"`
			Total      int `json:"total_tokens"`
		} `json:"usage"`
	}
	if decode(body, &reply) != nil || len(reply.Choices) == 0 {
		return Answer{}, notAnAnswer()
	}
	tokens := max(reply.Usage.Total, reply.Usage.Prompt+reply.Usage.Completion)
	return Answer{Text: reply.Choices[0].Message.Content, Model: reply.Model, Tokens: tokens}, nil
}

func (c *Client) askRouter(ctx context.Context, p Prompt) (Answer, error) {
	body, err := c.post(ctx, c.Settings.BaseURL+"/v1/assess", c.bearer(), request{Model: p.Model, Prompt: p.joined()})
	return Answer{Text: string(body)}, err
}

func (c *Client) bearer() http.Header {
	if c.Key == "" {
		return http.Header{}
	}
	return http.Header{"Authorization": {"Bearer " + c.Key.Reveal()}}
}

func (c *Client) post(ctx context.Context, url string, header http.Header, payload request) ([]byte, error) {
	encoded, err := json.Marshal(payload, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return nil, err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(encoded))
	if err != nil {
		return nil, err
	}
	req.Header = header
	req.Header.Set("Content-Type", "application/json")
	req.Header.Set("User-Agent", "docket")

	resp, err := remote.WithoutRedirects(c.HTTP).Do(req)
	if err != nil {
		return nil, err
	}
	defer resp.Body.Close()
	body, err := textfile.ReadAll(resp.Body, maxResponse)
	if resp.StatusCode != http.StatusOK {
		return nil, c.refusal(resp, body)
	}
	if _, tooLarge := errors.AsType[*textfile.TooLargeError](err); tooLarge {
		return nil, &Error{Cause: Refused, Message: "the answer is over 1 MiB"}
	}
	return body, err
}

func (c *Client) refusal(resp *http.Response, body []byte) *Error {
	status := resp.StatusCode
	failure := &Error{Message: strings.TrimSpace(fmt.Sprintf("answered %d %s", status, http.StatusText(status)))}
	var reply struct {
		Error struct {
			Message string `json:"message"`
		} `json:"error"`
	}
	if decode(body, &reply) == nil && reply.Error.Message != "" {
		failure.Message += ": " + reply.Error.Message
	}
	switch {
	case status == http.StatusRequestTimeout || status == http.StatusTooManyRequests || status >= http.StatusInternalServerError:
		if wait, named := remote.RetryAfter(resp.Header); named {
			failure.wait = &wait
		}
	case status == http.StatusBadRequest || status == http.StatusRequestEntityTooLarge || status == http.StatusUnprocessableEntity:
		failure.Cause = Refused
	case status == http.StatusUnauthorized || status == http.StatusForbidden:
		failure.Cause, failure.Message = Misconfigured, failure.Message+"; check "+c.Settings.APIKeyEnv
	default:
		failure.Cause, failure.Message = Misconfigured, failure.Message+"; check llm.base_url and llm.model"
	}
	return failure
}

func notAnAnswer() *Error {
	return &Error{Cause: Misconfigured, Message: "the reply is not in this runner's format; check llm.runner and llm.base_url"}
}

func decode[T any](data []byte, into *T) error {
	return json.Unmarshal(data, into, jsontext.AllowInvalidUTF8(true))
}
