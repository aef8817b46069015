package gitstore

import (
	"context"
	"fmt"
)

// A SearchLimit bounds one reading of a tree's files, in bytes. A tree can name
// one large file any number of times, and so be far larger than its repository.
type SearchLimit struct {
	// File is the size above which the search skips a file, which then does not count.
	File int64
	// Total is a whole number of GiB.
	Total int64
}

// Select returns the regular files that are wanted. If they hold too much it
// fails with [ErrLimit], before any of them is read.
func (l SearchLimit) Select(ctx context.Context, files []Entry, size func(Entry) int64, wanted func(path string) bool) (selected []Entry, _ error) {
	var total int64
	for _, file := range files {
		if ctx.Err() != nil || !file.Mode.IsRegular() || !wanted(file.Path) {
			continue
		}
		if n := size(file); n <= l.File {
			total += n
		}
		if total > l.Total {
			return nil, fmt.Errorf("%w: the files to search hold more than %d GiB", ErrLimit, l.Total>>30)
		}
		selected = append(selected, file)
	}
	return selected, ctx.Err()
}
