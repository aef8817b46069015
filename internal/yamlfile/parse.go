package yamlfile

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"

	"docket/internal/textfile"
)

var errNotText = errors.New("not UTF-8 text: save the file as UTF-8")

// parse returns the one document in data, which is null for an empty file.
func parse(data []byte) (root *node, err error) {
	text, err := toText(data)
	if err != nil {
		return nil, err
	}
	// The parser panics on some malformed input, which must not end the process.
	defer func() {
		if cause := recover(); cause != nil {
			root, err = nil, errorAt(0, "not valid YAML: %v", cause)
		}
	}()
	tokens := lexer.Tokenize(text)
	if err := checkTokens(tokens); err != nil {
		return nil, err
	}
	file, err := parser.Parse(tokens, 0, parser.AllowDuplicateMapKey()) // the tree builder reports duplicates
	if err != nil {
		return nil, syntaxError(err, text)
	}
	return onlyDocument(file)
}

func toText(data []byte) (string, error) {
	if len(data) > MaxSize {
		return "", &Error{Err: &textfile.TooLargeError{Limit: MaxSize}}
	}
	text, number := textfile.Text(data), 0
	for line := range strings.Lines(text) {
		if number++; !utf8.ValidString(line) || strings.Contains(line, "\x00") {
			return "", &Error{Line: number, Err: errNotText}
		}
	}
	return text, nil
}

// syntaxError drops the excerpt of the file that the parser's errors carry.
func syntaxError(err error, text string) error {
	fault, ok := errors.AsType[yaml.Error](err)
	if !ok || fault.GetToken() == nil {
		return &Error{Err: fmt.Errorf("not valid YAML: %w", err)}
	}
	line, message := fault.GetToken().Position.Line, fault.GetMessage()
	lines := strings.Split(text, "\n")
	switch {
	case strings.Contains(message, "\t") || strings.Contains(message, "tab character"):
		message = "a tab stands where YAML wants spaces"
	case 0 < line && line <= len(lines) && strings.Contains(lines[line-1], "\u00a0"):
		message += retypeSpace
	}
	return errorAt(line, "not valid YAML: %s", strings.Map(printable, message))
}

// printable keeps control characters that the parser quotes out of a terminal.
func printable(r rune) rune {
	if r < ' ' || (r >= 0x7f && r < 0xa0) {
		return '?'
	}
	return r
}

func onlyDocument(file *ast.File) (*node, error) {
	root := &node{}
	for _, doc := range file.Docs {
		if doc.Body == nil || doc.Body.Type() == ast.DirectiveType {
			continue
		}
		builder := treeBuilder{anchors: map[string]*node{}}
		next, err := builder.build(doc.Body)
		switch {
		case err != nil:
			return nil, err
		case next.kind == null:
		case root.kind != null:
			return nil, secondDocument(next.line)
		default:
			root = next
		}
	}
	return root, nil
}

func secondDocument(line int) error {
	return errorAt(line, `a second document starts here: a file holds one, so remove the "---"`)
}
