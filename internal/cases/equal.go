package cases

import (
	"bytes"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
)

// Equal reports whether two cases would be stored alike, so that saving one in
// place of the other changes nothing.
func (c *Case) Equal(other *Case) bool {
	options := json.JoinOptions(jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	ours, err := json.Marshal(c, options)
	theirs, otherErr := json.Marshal(other, options)
	return err == nil && otherErr == nil && bytes.Equal(ours, theirs)
}
