package yamlfile

import "github.com/goccy/go-yaml/token"

const (
	maxKeyPath       = 1024 // bytes, of all the keys that lead to a value
	maxDocumentMarks = 8
)

// checkTokens refuses, before the parser meets them, the shapes on which its
// time or memory grows faster than the file: deep nesting, long keys above many
// values, many keys in one mapping, many empty values, and many documents.
func checkTokens(tokens token.Tokens) error {
	var (
		open     outline
		marks    int
		values   int
		previous *token.Token
		start    int // the column where the current key or item starts
	)
	for _, tok := range tokens {
		at := tok.Position
		if previous == nil || previous.Position.Line != at.Line || previous.Type == token.SequenceEntryType {
			start = at.Column
		}
		switch tok.Type {
		case token.CommentType:
			continue
		case token.DocumentHeaderType, token.DocumentEndType:
			if marks++; marks > maxDocumentMarks {
				return secondDocument(at.Line)
			}
		case token.MappingKeyType:
			return errorAt(at.Line, `a key after "?" is not supported: write key: value`)
		case token.SequenceEntryType, token.MappingValueType, token.CollectEntryType:
			if values++; values > 2*MaxValues { // in braces, a value has a colon and a comma
				return errorAt(at.Line, "holds more than the limit of %d values", MaxValues)
			}
			fallthrough
		default:
			open.follow(tok, previous, start)
		}
		if err := open.check(at.Line); err != nil {
			return err
		}
		previous = tok
	}
	return nil
}

// An outline is the lists and mappings that are open at a token, outermost first.
type outline []level

type level struct {
	indent    int // twice the column, and one more for a list, which may stand right below its key
	bracketed bool
	keys      int
	keyLength int // of the latest key
}

func (o *outline) follow(tok, previous *token.Token, start int) {
	switch tok.Type {
	case token.SequenceStartType, token.MappingStartType:
		*o = append(*o, level{bracketed: true})
	case token.SequenceEndType, token.MappingEndType:
		if o.inBrackets() {
			*o = (*o)[:len(*o)-1]
		}
	case token.SequenceEntryType:
		o.enter(2*tok.Position.Column + 1)
	case token.MappingValueType:
		if !o.inBrackets() {
			o.enter(2 * start)
		}
		current := &(*o)[len(*o)-1]
		current.keys++
		if previous != nil {
			current.keyLength = len(previous.Value)
		}
	default:
	}
}

func (o *outline) inBrackets() bool { return len(*o) > 0 && (*o)[len(*o)-1].bracketed }

// enter closes the blocks right of indent, and opens one there unless it is open.
func (o *outline) enter(indent int) {
	for len(*o) > 0 && (*o)[len(*o)-1].indent > indent {
		*o = (*o)[:len(*o)-1]
	}
	if len(*o) == 0 || (*o)[len(*o)-1].indent < indent {
		*o = append(*o, level{indent: indent})
	}
}

func (o *outline) check(line int) error {
	if len(*o) > MaxDepth {
		return tooDeep(line)
	}
	path := 0
	for _, l := range *o {
		if l.keys > MaxKeys {
			return errorAt(line, "a mapping has more than the limit of %d keys", MaxKeys)
		}
		path += l.keyLength
	}
	if path > maxKeyPath {
		return errorAt(line, "the keys that lead here are longer than the limit of %d bytes", maxKeyPath)
	}
	return nil
}

func tooDeep(line int) error {
	return errorAt(line, "nested deeper than the limit of %d levels", MaxDepth)
}
