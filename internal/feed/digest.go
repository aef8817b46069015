package feed

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"os"
)

// Digest identifies all that [ReadFile] would read at path, by content and not by
// dates. It fails for a pipe, which it leaves unread, and if any file is unreadable.
func Digest(ctx context.Context, path string) (string, error) {
	d := digester{sum: sha256.New(), buffer: make([]byte, 256<<10)}
	info, err := os.Stat(path)
	switch {
	case err != nil:
	case info.IsDir():
		err = d.folder(ctx, path)
	case info.Mode().IsRegular():
		err = d.file(ctx, os.Open, path)
	default:
		err = errors.New("it is no file or folder")
	}
	if err != nil {
		return "", fmt.Errorf("digest %s: %w", path, err)
	}
	return hex.EncodeToString(d.sum.Sum(nil)), nil
}

type digester struct {
	sum    hash.Hash
	buffer []byte
}

func (d digester) folder(ctx context.Context, dir string) error {
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	members, err := listFolder(ctx, root)
	if err != nil {
		return err
	}
	fmt.Fprintf(d.sum, "%q", dir) // problems name it
	for _, m := range members {
		if m.err != nil {
			return m.err
		}
		if err := d.file(ctx, root.Open, m.path); err != nil {
			return err
		}
	}
	return nil
}

// file adds a file's content, and then its name and length, which keep it apart
// from the next.
func (d digester) file(ctx context.Context, open func(string) (*os.File, error), name string) error {
	f, err := open(name)
	if err != nil {
		return err
	}
	defer f.Close()
	defer context.AfterFunc(ctx, func() { _ = f.Close() })()
	// The bare reader keeps the file from copying itself through a buffer of its own.
	n, err := io.CopyBuffer(d.sum, struct{ io.Reader }{f}, d.buffer)
	fmt.Fprintf(d.sum, "\x00%s\x00%020d", name, n)
	return cmp.Or(ctx.Err(), err)
}
