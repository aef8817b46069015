package notify

import (
	"context"
	"errors"
	"os"
	"strings"

	"github.com/go-json-experiment/json"
)

// A Channel takes digests.
type Channel interface {
	// Deliver makes one attempt. The key is the same in every attempt at one
	// digest. Any error is an [*Error].
	Deliver(ctx context.Context, key string, d Digest) error
}

// Deliver posts the digest as JSON. Its id repeats the delivery header under the
// signature.
func (w Webhook) Deliver(ctx context.Context, key string, d Digest) error {
	body, err := json.Marshal(struct {
		ID string `json:"id"`
		Digest
	}{DeliveryID(key), d})
	if err != nil {
		return &Error{Err: err, Permanent: true}
	}
	_, err = w.Post(ctx, Delivery{Event: "notification", Key: key, Body: body})
	return err
}

// FilePlaceholder stands, in a program's arguments, for a file that holds the text.
const FilePlaceholder = "{file}"

// Deliver gives the program the digest's text on standard input, and in a file of
// mode 0600 that lasts as long as the program runs.
func (p Program) Deliver(ctx context.Context, key string, d Digest) error {
	text := []byte(d.Text + "\n")
	file, err := os.CreateTemp("", "docket-*.md")
	if err != nil {
		return &Error{Err: err}
	}
	defer os.Remove(file.Name())
	_, err = file.Write(text)
	if err := errors.Join(err, file.Close()); err != nil {
		return &Error{Err: err}
	}
	args := make([]string, len(p.Args))
	for i, arg := range p.Args {
		args[i] = strings.ReplaceAll(arg, FilePlaceholder, file.Name())
	}
	p.Args, p.Env = args, append([]string{"DOCKET_DELIVERY=" + DeliveryID(key)}, p.Env...)
	_, err = p.Run(ctx, text)
	return err
}
