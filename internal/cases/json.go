package cases

import "github.com/go-json-experiment/json"

// JSON is a case in its stored form, which is one line.
type JSON []byte

// Case decodes it.
func (j JSON) Case() (*Case, error) {
	c := new(Case)
	return c, json.Unmarshal(j, c)
}
