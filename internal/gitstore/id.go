package gitstore

import (
	"bytes"
	"encoding/hex"
	"fmt"
)

const (
	sha1Size   = 20
	sha256Size = 32
)

// An ID names an object by its SHA-1 or SHA-256 hash. IDs are comparable, and
// the zero ID names nothing.
type ID struct {
	sum  [sha256Size]byte
	size uint8
}

// ParseID parses a full id of 40 or 64 hexadecimal digits.
func ParseID(text string) (ID, error) {
	if len(text) == 2*sha1Size || len(text) == 2*sha256Size {
		id := ID{size: uint8(len(text) / 2)}
		if _, err := hex.Decode(id.sum[:], []byte(text)); err == nil {
			return id, nil
		}
	}
	return ID{}, fmt.Errorf("%.70q is not a full object id", text)
}

func rawID(sum []byte) ID {
	id := ID{size: uint8(len(sum))}
	copy(id.sum[:], sum)
	return id
}

func (id *ID) raw() []byte { return id.sum[:id.size] }

// IsZero reports whether id names nothing.
func (id ID) IsZero() bool { return id.size == 0 }

// String returns all the digits of id, and "" for the zero ID.
func (id ID) String() string { return hex.EncodeToString(id.raw()) }

// Short returns the first ten digits of id. Unlike git's abbreviation it does
// not change as the repository grows.
func (id ID) Short() string { return hex.EncodeToString(id.sum[:min(id.size, 5)]) }

// Compare orders ids as their digits sort.
func (id ID) Compare(other ID) int { return bytes.Compare(id.raw(), other.raw()) }

// MarshalText implements [encoding.TextMarshaler].
func (id ID) MarshalText() ([]byte, error) { return hex.AppendEncode(nil, id.raw()), nil }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (id *ID) UnmarshalText(text []byte) (err error) {
	if *id = (ID{}); len(text) > 0 {
		*id, err = ParseID(string(text))
	}
	return err
}
