package yamlfile

import (
	"cmp"
	"encoding"
	"errors"
	"fmt"
	"maps"
	"math"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
)

// A binder stores nodes in Go values. The YAML library's own decoder is not
// used for this, because it rewrites text that looks like a number, rounds 1.5
// to an int and words its errors in Go types.
type binder struct {
	loose bool
	lines Lines
}

func (b *binder) bind(n *node, target reflect.Value, path string) error {
	if n.kind == null {
		return nil
	}
	switch custom := target.Addr().Interface().(type) {
	case yaml.InterfaceUnmarshaler:
		return locate(n, path, custom.UnmarshalYAML(func(into any) error { return b.bindPointer(n, into, path) }))
	case *time.Duration, *time.Time:
		return bindScalar(n, target, path)
	case encoding.TextUnmarshaler:
		if n.kind != scalar {
			return mismatch(n, path, "text")
		}
		return locate(n, path, custom.UnmarshalText([]byte(n.text)))
	case *any:
		*custom = n.generic()
		return nil
	}
	switch target.Kind() {
	case reflect.Pointer:
		if target.IsNil() {
			target.Set(reflect.New(target.Type().Elem()))
		}
		return b.bind(n, target.Elem(), path)
	case reflect.Struct:
		return b.bindStruct(n, target, path)
	case reflect.Map:
		return b.bindMap(n, target, path)
	case reflect.Slice:
		return b.bindSlice(n, target, path)
	default:
		return bindScalar(n, target, path)
	}
}

func (b *binder) bindStruct(n *node, target reflect.Value, path string) error {
	if n.kind != mapping {
		return mismatch(n, path, "keys with values")
	}
	fields := fieldsOf(target)
	for _, e := range n.entries {
		field, known := fields[e.key]
		switch {
		case known:
			if err := b.bindEntry(e, field, path); err != nil {
				return err
			}
		case !b.loose:
			return errorAt(e.line, "unknown key %s: %s", quote(e.key), suggest(e.key, fields))
		}
	}
	return nil
}

// fieldsOf returns the fields of a struct by their keys.
func fieldsOf(target reflect.Value) map[string]reflect.Value {
	fields := map[string]reflect.Value{}
	for field, value := range target.Fields() {
		key, options, _ := strings.Cut(field.Tag.Get("yaml"), ",")
		switch {
		case strings.Contains(options, "inline") && value.Kind() == reflect.Struct:
			maps.Copy(fields, fieldsOf(value))
		case field.IsExported() && key != "-":
			fields[cmp.Or(key, strings.ToLower(field.Name))] = value
		}
	}
	return fields
}

func (b *binder) bindMap(n *node, target reflect.Value, path string) error {
	if n.kind != mapping {
		return mismatch(n, path, "keys with values")
	}
	result := reflect.MakeMapWithSize(target.Type(), len(n.entries))
	for _, e := range n.entries {
		key := reflect.New(target.Type().Key()).Elem()
		keyNode := &node{kind: scalar, line: e.line, text: e.key, source: &ast.StringNode{Value: e.key}}
		if err := b.bind(keyNode, key, path); err != nil {
			return err
		}
		value := reflect.New(target.Type().Elem()).Elem()
		if err := b.bindEntry(e, value, path); err != nil {
			return err
		}
		result.SetMapIndex(key, value)
	}
	target.Set(result)
	return nil
}

func (b *binder) bindEntry(e entry, target reflect.Value, parent string) error {
	path := shorten(e.key)
	if parent != "" {
		path = parent + "." + path
	}
	b.lines[path] = e.line
	return b.bind(e.value, target, path)
}

func (b *binder) bindSlice(n *node, target reflect.Value, path string) error {
	items := n.items
	switch n.kind {
	case scalar:
		items = []*node{n}
	case mapping:
		return mismatch(n, path, "a list")
	default:
	}
	result := reflect.MakeSlice(target.Type(), len(items), len(items))
	for i, item := range items {
		itemPath := fmt.Sprintf("%s[%d]", path, i)
		b.lines[itemPath] = item.line
		if err := b.bind(item, result.Index(i), itemPath); err != nil {
			return err
		}
	}
	target.Set(result)
	return nil
}

func bindScalar(n *node, target reflect.Value, path string) error {
	value, want, err := parseScalar(n.text, target)
	if n.kind != scalar || err != nil {
		return mismatch(n, path, want)
	}
	target.Set(reflect.ValueOf(value).Convert(target.Type()))
	return nil
}

// parseScalar reads text as a value that converts to the type of target, and
// says in a person's words what that type takes.
func parseScalar(text string, target reflect.Value) (value any, want string, err error) {
	switch {
	case target.Type() == reflect.TypeFor[time.Duration]():
		value, err = time.ParseDuration(text)
		return value, "a duration such as 90s or 15m", err
	case target.Type() == reflect.TypeFor[time.Time]():
		value, err = parseTime(text)
		return value, "a date such as 2026-01-31, or an RFC 3339 time", err
	case target.Kind() == reflect.String:
		return text, "text", nil
	case target.Kind() == reflect.Bool:
		value, err = parseBool(text)
		return value, "true or false", err
	case target.CanInt():
		value, err = strconv.ParseInt(text, 10, target.Type().Bits())
		return value, "a whole number", err
	case target.CanUint():
		value, err = strconv.ParseUint(text, 10, target.Type().Bits())
		return value, "a whole number from 0 up", err
	case target.CanFloat():
		value, err = parseFinite(text, target.Type().Bits())
		return value, "a number", err
	default:
		return nil, "a " + target.Type().String(), errors.ErrUnsupported
	}
}

func parseTime(text string) (time.Time, error) {
	if len(text) == len(time.DateOnly) {
		return time.Parse(time.DateOnly, text)
	}
	return time.Parse(time.RFC3339, text)
}

// parseFinite refuses NaN, which would pass every check of a range, and infinity.
func parseFinite(text string, bits int) (float64, error) {
	number, err := strconv.ParseFloat(text, bits)
	if math.IsNaN(number) || math.IsInf(number, 0) {
		return 0, strconv.ErrRange
	}
	return number, err
}

func parseBool(text string) (bool, error) {
	switch strings.ToLower(text) {
	case "true", "yes", "on":
		return true, nil
	case "false", "no", "off":
		return false, nil
	}
	return false, strconv.ErrSyntax
}
