package yamlfile

import "github.com/goccy/go-yaml/ast"

type kind int

const (
	null kind = iota
	scalar
	list
	mapping
)

// A node is a YAML value with its anchors, aliases, tags and merges resolved.
// An alias shares the node of its anchor, so the tree is never larger than the
// file, and extent says how large it would be when written out.
type node struct {
	kind    kind
	line    int
	text    string         // of a scalar, as typed
	source  ast.ScalarNode // of a scalar
	items   []*node        // of a list
	entries []entry        // of a mapping
	extent
}

type entry struct {
	key   string
	line  int
	value *node
}

// An extent measures what lies below a node, with aliases expanded.
type extent struct{ values, bytes, depth int }

// maxExpandedSize bounds the text that aliases can multiply.
const maxExpandedSize = 8 * MaxSize

// hold counts child, under a key if n is a mapping, against the limits.
func (n *node) hold(key string, child *node) error {
	n.values += child.values + 1
	n.bytes += child.bytes + len(child.text) + len(key)
	n.depth = max(n.depth, child.depth+1)
	switch {
	case n.depth > MaxDepth:
		return tooDeep(n.line)
	case n.values > MaxValues || n.bytes > maxExpandedSize:
		return errorAt(n.line, "expands beyond the limit of %d values or %d MiB", MaxValues, maxExpandedSize>>20)
	}
	return nil
}

type treeBuilder struct {
	anchors map[string]*node
}

func (t treeBuilder) build(source ast.Node) (*node, error) {
	if source == nil {
		return &node{}, nil
	}
	line := source.GetToken().Position.Line
	switch source := source.(type) {
	case *ast.NullNode:
		return &node{line: line}, nil
	case *ast.AnchorNode:
		value, err := t.build(source.Value)
		t.anchors[source.Name.GetToken().Value] = value
		return value, err
	case *ast.AliasNode:
		name := source.Value.GetToken().Value
		if value, ok := t.anchors[name]; ok {
			return value, nil
		}
		return nil, errorAt(line, "no anchor is named %q: put text that starts with * in quotes", name)
	case *ast.TagNode:
		if tag := source.Start.Value; !isStandardTag(tag) {
			return nil, errorAt(line, "unknown tag %q: put text that starts with ! in quotes", tag)
		}
		return t.build(source.Value)
	case *ast.SequenceNode:
		return t.buildList(line, source.Values)
	case *ast.MappingNode:
		return t.buildMapping(line, source.Values)
	case *ast.MappingValueNode:
		return t.buildMapping(line, []*ast.MappingValueNode{source})
	case *ast.LiteralNode:
		return &node{kind: scalar, line: line, text: source.Value.Value, source: source.Value}, nil
	case ast.ScalarNode:
		return &node{kind: scalar, line: line, text: source.GetToken().Value, source: source}, nil
	default:
		return nil, errorAt(line, "not valid YAML: a value is missing")
	}
}

func isStandardTag(tag string) bool {
	switch tag {
	case "!!str", "!!int", "!!float", "!!bool", "!!null", "!!seq", "!!map", "!!timestamp":
		return true
	}
	return false
}

func (t treeBuilder) buildList(line int, values []ast.Node) (*node, error) {
	n := &node{kind: list, line: line}
	for _, value := range values {
		item, err := t.build(value)
		if err != nil {
			return nil, err
		}
		if item.kind == null {
			continue
		}
		if err := n.hold("", item); err != nil {
			return nil, err
		}
		n.items = append(n.items, item)
	}
	return n, nil
}

func (t treeBuilder) buildMapping(line int, pairs []*ast.MappingValueNode) (*node, error) {
	n := &node{kind: mapping, line: line}
	seen := make(map[string]int, len(pairs))
	var merges []*node
	for _, pair := range pairs {
		e, err := t.buildEntry(pair)
		if err != nil {
			return nil, err
		}
		if err := n.hold(e.key, e.value); err != nil {
			return nil, err
		}
		if first, ok := seen[e.key]; ok {
			return nil, errorAt(e.line, "duplicate key %q: line %d sets it too", e.key, first)
		}
		seen[e.key] = e.line
		switch {
		case !pair.Key.IsMergeKey():
			n.entries = append(n.entries, e)
		case e.value.kind == list:
			merges = e.value.items
		default:
			merges = []*node{e.value}
		}
	}
	return n, n.merge(merges, seen)
}

func (t treeBuilder) buildEntry(pair *ast.MappingValueNode) (entry, error) {
	line := pair.Key.GetToken().Position.Line
	key, err := t.build(pair.Key)
	if err != nil {
		return entry{}, err
	}
	if key.kind != scalar {
		return entry{}, errorAt(line, "a key must be text")
	}
	value, err := t.build(pair.Value)
	return entry{key: key.text, line: line, value: value}, err
}

// merge adds the entries of the mappings after "<<" whose keys are not yet seen.
func (n *node) merge(sources []*node, seen map[string]int) error {
	for _, source := range sources {
		if source.kind != mapping {
			return errorAt(seen["<<"], "<< can merge only mappings")
		}
		for _, e := range source.entries {
			if _, ok := seen[e.key]; !ok {
				seen[e.key] = e.line
				n.entries = append(n.entries, e)
			}
		}
	}
	return nil
}

// generic returns n as the maps, slices and scalars that an empty interface holds.
func (n *node) generic() any {
	switch n.kind {
	case scalar:
		return n.source.GetValue()
	case list:
		items := make([]any, len(n.items))
		for i, item := range n.items {
			items[i] = item.generic()
		}
		return items
	case mapping:
		entries := make(map[string]any, len(n.entries))
		for _, e := range n.entries {
			entries[e.key] = e.value.generic()
		}
		return entries
	default:
		return nil
	}
}
