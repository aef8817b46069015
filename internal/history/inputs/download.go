package inputs

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"path"
	"strings"
	"time"

	"docket/internal/history/shown"
	"docket/internal/textfile"
)

const (
	downloadTimeout = time.Minute
	maxRedirects    = 5
)

// IsHTTPS reports whether a source is an https URL.
func IsHTTPS(source string) bool { return strings.HasPrefix(strings.ToLower(source), "https://") }

// CheckSource refuses a source that is neither a local path nor an https URL,
// such as "ssh://host/path" or "host:path".
func CheckSource(source string) error {
	if IsHTTPS(source) {
		if parsed, err := url.Parse(source); err != nil || parsed.Hostname() == "" {
			return fmt.Errorf("%s is not a well-formed URL", shown.URL(source))
		}
		return nil
	}
	if first, _, _ := strings.Cut(source, "/"); strings.Contains(first, ":") {
		return fmt.Errorf("%s is refused: give an https:// URL or a local path (start a path that holds a colon with ./)", shown.URL(source))
	}
	return nil
}

func (r Reader) download(ctx context.Context, in *Input, address string) *document {
	in.Format = URL
	if r.Offline {
		in.Status = "recorded, not fetched (offline)"
		return nil
	}
	doc, err := r.get(ctx, address, func(u *url.URL) { in.Contacted = append(in.Contacted, shown.URL(u.String())) })
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	if err != nil {
		return in.fail("fetch failed: %v", err)
	}
	return doc
}

func (r Reader) get(ctx context.Context, address string, contact func(*url.URL)) (*document, error) {
	client := http.Client{Timeout: downloadTimeout, CheckRedirect: func(next *http.Request, via []*http.Request) error {
		switch {
		case next.URL.Scheme != "https":
			return errors.New("redirected away from https")
		case len(via) > maxRedirects:
			return fmt.Errorf("more than %d redirects", maxRedirects)
		}
		next.Header.Del("Referer") // it would carry a signed query to the next host
		contact(next.URL)
		return nil
	}}
	if r.HTTP != nil {
		client.Transport = r.HTTP.Transport
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return nil, err
	}
	contact(request.URL)
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("HTTP status %d", response.StatusCode)
	}
	data, err := textfile.ReadAll(response.Body, MaxBytes)
	return &document{downloadName(request.URL, response.Header.Get("Content-Type")), data}, err
}

// downloadName takes the extension from the media type where the URL has none that tells.
func downloadName(address *url.URL, contentType string) string {
	name := path.Base("/" + address.Path)
	if name == "/" {
		name = "index"
	}
	if formatOf(name) != Unknown {
		return name
	}
	mediaType, _, _ := mime.ParseMediaType(contentType)
	return name + map[string]string{
		"application/json": ".json", "text/csv": ".csv", "text/html": ".html", "text/markdown": ".md", "text/plain": ".txt",
	}[mediaType]
}
