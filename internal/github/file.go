package github

import (
	"context"
	"encoding/base64"
	"strings"
)

// File reads a file of up to 1 MB at a branch, tag or commit. The empty ref is
// the default branch. A folder or a submodule fails as [Invalid].
func (c *Client) File(ctx context.Context, repo Repo, path, ref string) ([]byte, error) {
	req := repo.get("read "+path+" in "+repo.String(), strings.Split("contents/"+path, "/")...)
	req.query = filters(map[string]string{"ref": ref})
	// Unlike the raw form, this one tells a file from a folder's listing.
	req.accept = "application/vnd.github.object+json"
	type entry struct {
		Type     string `json:"type"`
		Encoding string `json:"encoding"`
		Content  string `json:"content"`
	}
	got, err := call[entry](ctx, c, req)
	switch {
	case err != nil:
		return nil, err
	case got.Type != "file":
		return nil, req.fail(Invalid, "it is not a file")
	case got.Encoding != "base64":
		return nil, req.fail(TooLarge, "it is longer than 1 MB")
	}
	content, err := base64.StdEncoding.DecodeString(got.Content)
	if err != nil {
		return nil, req.fail(Unexpected, "%v", err)
	}
	return content, nil
}
