package claim

import (
	"bytes"
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"mime"
	"mime/multipart"
	"mime/quotedprintable"
	"net/mail"
	"net/textproto"
	"strings"

	"golang.org/x/net/html"
	"golang.org/x/net/html/charset"

	"docket/internal/claim/mention"
	"docket/internal/escape"
)

const maxMailDepth = 16

func parseMail(data []byte) (Report, error) {
	data = bytes.TrimLeft(data, " \t\r\n")
	if !bytes.Contains(data, []byte("\n")) { // saved with CR alone
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if bytes.HasPrefix(data, []byte("From ")) { // the separator of a mailbox
		_, data, _ = bytes.Cut(data, []byte("\n"))
	}
	message, err := mail.ReadMessage(bytes.NewReader(data))
	if err != nil {
		return Report{}, fmt.Errorf("it is not a mail message (name it .txt if it is plain text): %w", err)
	}
	if !bytes.Contains(data, []byte("\n\n")) && !bytes.Contains(data, []byte("\n\r\n")) {
		return Report{}, errors.New("the message is cut short: no empty line ends its headers")
	}
	report := Report{Title: decodeHeader(message.Header.Get("Subject")), Sender: decodeHeader(message.Header.Get("From"))}
	if date, err := message.Header.Date(); err == nil {
		report.Date = date.UTC()
	}
	report.Body, err = report.readPart(textproto.MIMEHeader(message.Header), message.Body, 0)
	if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the message is cut short: save it again, whole")
	}
	return report, err
}

// decodeHeader leaves a header that it cannot decode as it was sent.
func decodeHeader(value string) string {
	decoder := mime.WordDecoder{CharsetReader: charset.NewReaderLabel}
	if decoded, err := decoder.DecodeHeader(value); err == nil {
		value = decoded
	}
	return strings.ToValidUTF8(value, "\uFFFD")
}

// readPart returns the text of one part, and notes the attachments in it.
func (r *Report) readPart(header textproto.MIMEHeader, body io.Reader, depth int) (string, error) {
	if depth > maxMailDepth {
		return "", fmt.Errorf("its parts nest more than %d deep", maxMailDepth)
	}
	switch strings.ToLower(strings.TrimSpace(header.Get("Content-Transfer-Encoding"))) {
	case "base64":
		body = base64.NewDecoder(base64.StdEncoding, body)
	case "quoted-printable":
		body = quotedprintable.NewReader(body)
	}
	// A malformed type is plain text, by the standard.
	kind, params, _ := mime.ParseMediaType(header.Get("Content-Type"))
	_, disposition, _ := mime.ParseMediaType(header.Get("Content-Disposition"))
	name := decodeHeader(cmp.Or(disposition["filename"], params["name"]))
	switch {
	case strings.HasPrefix(kind, "multipart/"):
		body = &enclosed{source: body, closing: []byte("--" + params["boundary"] + "--")}
		return r.readParts(multipart.NewReader(body, params["boundary"]), kind == "multipart/alternative", depth)
	case kind == "message/rfc822":
		inner, err := mail.ReadMessage(body)
		if err != nil {
			return "", fmt.Errorf("read the forwarded message: %w", err)
		}
		return r.readPart(textproto.MIMEHeader(inner.Header), inner.Body, depth+1)
	case kind == "application/pgp-encrypted":
		return "", errors.New("it is encrypted: save it decrypted")
	case strings.HasSuffix(kind, "-signature"):
		return "", nil
	case name != "":
		r.Attachments = append(r.Attachments, name)
	}
	switch isText := kind == "" || strings.HasPrefix(kind, "text/"); {
	case !isText && name == "":
		return "", nil
	case !isText:
		// Only the text of a report is stored, so it must tell of what else came.
		return mention.AttachedFile + escape.CodeSpan(name) + ", which is only in the mail.", nil
	}
	text, err := decodeText(body, params["charset"])
	switch {
	case name != "" && !strings.HasSuffix(name, ".md"):
		text = mention.AttachedFile + escape.CodeSpan(name) + ":\n\n" + escape.CodeBlock("", text)
	case kind == "text/html":
		text = htmlText(text)
	}
	return text, err
}

// An enclosed reads a multipart body, whose end is unexpected unless it follows
// the closing boundary. Package multipart takes an end inside a part's headers
// for the proper one.
type enclosed struct {
	source        io.Reader
	closing, tail []byte
}

func (e *enclosed) Read(p []byte) (int, error) {
	const longestLine = 1000 // of a mail, by the standard
	n, err := e.source.Read(p)
	e.tail = append(e.tail[max(0, len(e.tail)-longestLine):], p[:n]...)
	if errors.Is(err, io.EOF) && !bytes.HasSuffix(bytes.TrimSpace(e.tail), e.closing) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// readParts joins the parts. Of alternatives it takes the plainest that has text.
func (r *Report) readParts(parts *multipart.Reader, alternatives bool, depth int) (string, error) {
	var texts []string
	for {
		part, err := parts.NextRawPart()
		if err == io.EOF { //nolint:errorlint // a wrapped EOF means that the message is cut short
			return strings.Join(texts, "\n\n"), nil
		}
		if err != nil {
			return "", fmt.Errorf("the message is cut short or malformed: %w", err)
		}
		text, err := r.readPart(part.Header, part, depth+1)
		if err != nil {
			return "", err
		}
		if strings.TrimSpace(text) != "" && (!alternatives || len(texts) == 0) {
			texts = append(texts, text)
		}
	}
}

func decodeText(body io.Reader, label string) (string, error) {
	// Mail that claims to be ASCII and is not is UTF-8 far more often than not.
	if label == "" || strings.EqualFold(label, "us-ascii") {
		label = "utf-8"
	}
	decoded, err := charset.NewReaderLabel(label, body)
	if errors.Is(err, io.EOF) {
		return "", nil
	}
	if err != nil {
		return "", fmt.Errorf("decode its text: %w", err)
	}
	text, err := io.ReadAll(decoded)
	if err != nil {
		return "", fmt.Errorf("decode its text: %w", err)
	}
	return string(text), nil
}

// htmlText turns HTML into Markdown, as far as finding claims needs: blocks,
// headings, code and the targets of links.
func htmlText(source string) string {
	var (
		out         strings.Builder
		tokens      = html.NewTokenizer(strings.NewReader(source))
		pre, hidden bool
		link        string
	)
	for tokens.Next() != html.ErrorToken {
		token := tokens.Token()
		opens := token.Type != html.EndTagToken
		switch {
		case token.Type == html.TextToken && hidden:
		case token.Type == html.TextToken && pre:
			out.WriteString(token.Data)
		case token.Type == html.TextToken:
			out.WriteString(strings.ReplaceAll(strings.ReplaceAll(token.Data, "\r", ""), "\n", " "))
			link = strings.TrimPrefix(link, strings.TrimSpace(token.Data))
		case token.Data == "script" || token.Data == "style" || token.Data == "title":
			hidden = opens
		case token.Data == "pre":
			pre = opens
			out.WriteString("\n```\n")
		case token.Data == "a" && opens:
			link = target(token)
		case token.Data == "a" && strings.Contains(link, "://"):
			out.WriteString(" (" + link + ")")
			link = ""
		case !pre || token.Data == "br":
			out.WriteString(markdownFor(token.Data, opens))
		}
	}
	return strings.ReplaceAll(out.String(), "\u00a0", " ")
}

func target(anchor html.Token) string {
	for _, attribute := range anchor.Attr {
		if attribute.Key == "href" {
			return attribute.Val
		}
	}
	return ""
}

func markdownFor(tag string, opens bool) string {
	var opening, closing string
	switch tag {
	case "code", "tt":
		opening, closing = "`", "`"
	case "h1", "h2", "h3", "h4", "h5", "h6":
		opening, closing = "\n## ", "\n"
	case "p", "blockquote", "table", "ul", "ol":
		opening, closing = "\n", "\n"
	case "br", "div", "tr":
		opening = "\n"
	case "li":
		opening = "\n- "
	case "td", "th":
		closing = " "
	}
	if opens {
		return opening
	}
	return closing
}
