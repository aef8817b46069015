// Package gitstore reads a git repository that may be hostile, in process and
// without writing. Nothing that the repository configures is run or fetched,
// and its attributes, replace refs, grafts and commit graph are never read.
//
// [Open] returns a [Repo], which is safe for concurrent use. A [Reader] reads
// single commits, trees and files for one goroutine. A pass over history takes
// three calls, of which the last two use every core:
//
//	commits, err := repo.Log(ctx, []gitstore.ID{pin}, nil)
//	sets, err := repo.Changes(ctx, commits, gitstore.ChangeOptions{Filter: paths, Renames: true})
//	results, err := gitstore.MapEdits(ctx, repo, sets, 0, newScanner)
//
// Paths, names and messages are outside text: bytes as git stored them, which
// need not be UTF-8. docs/git.md lists what is read and the limits.
package gitstore
