package workspace

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
)

// Digest identifies the state and the findings of every pass, by content and not
// by dates. What cannot be read counts as its error, as it does in a [Batch].
func (w *Workspace) Digest(ctx context.Context) (string, error) {
	sum := sha256.New()
	fmt.Fprintf(sum, "%#v %#v %#v %#v\n", w.State, w.Folders, w.Remarks, w.attempts)
	for _, folder := range w.Folders {
		entries, err := list(w.root, folder.Path)
		fmt.Fprintln(sum, len(entries), err)
		for _, entry := range entries {
			if err := ctx.Err(); err != nil {
				return "", err
			}
			data, err := readFile(w.root, folder.Path+"/"+entry.Name())
			fmt.Fprintf(sum, "%q %v %d:%s", entry.Name(), err, len(data), data)
		}
	}
	return hex.EncodeToString(sum.Sum(nil)), nil
}
