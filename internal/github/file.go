package github

import (
	"context"
	"encoding/base64"
	"strings"
)

// File reads a file of up to 1 MB at a branch, tag or commit. The empty ref is
// the default branch. A folder or a submodule fails as [Invalid].
func (c *Client) File(ctx context.Context, repo Repo, path, ref string) ([]byte, error) {
	file, err := c.FileIfChanged(ctx, repo, path, ref, "")
	return file.Value, err
}

// FileIfChanged is [Client.File] for a file that has been read before.
func (c *Client) FileIfChanged(ctx context.Context, repo Repo, path, ref string, etag ETag) (Fetched[[]byte], error) {
	req := repo.get("read "+path+" in "+repo.String(), strings.Split("contents/"+path, "/")...)
	req.query = filters(map[string]string{"ref": ref})
	// Unlike the raw form, this one tells a file from a folder's listing.
	req.accept = "application/vnd.github.object+json"
	type entry struct {
		Type     string `json:"type"`
		Encoding string `json:"encoding"`
		Content  string `json:"content"`
	}
	got, err := callIfChanged[entry](ctx, c, req, etag)
	switch {
	case err != nil || got.NotModified:
		return Fetched[[]byte]{ETag: got.ETag, NotModified: got.NotModified}, err
	case got.Value.Type != "file":
		return Fetched[[]byte]{}, req.fail(Invalid, "it is not a file")
	case got.Value.Encoding != "base64":
		return Fetched[[]byte]{}, req.fail(TooLarge, "it is longer than 1 MB")
	}
	content, err := base64.StdEncoding.DecodeString(got.Value.Content)
	if err != nil {
		return Fetched[[]byte]{}, req.fail(Unexpected, "%v", err)
	}
	return Fetched[[]byte]{Value: content, ETag: got.ETag}, nil
}
