//go:build unix

package gitstore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"docket/internal/gitcmd"
	"docket/internal/gitstore/gittest"
)

func TestNothingConfiguredRunsOrChangesTheResult(t *testing.T) {
	t.Parallel()
	git, ids := smallRepo(t)
	git.Checkout()
	want := must(readAll(t.Context(), git.Dir))
	git.Git("replace", ids[2], ids[1])
	write(t, filepath.Join(git.Dir, ".git/info/grafts"), ids[3]+"\n")
	write(t, filepath.Join(git.Dir, ".git/info/attributes"), "* diff=x filter=x merge=x -text\n")
	program := filepath.Join(t.TempDir(), "program")
	write(t, program, "#!/bin/sh\n: > '"+program+".ran'\nexit 1\n")
	for hook := range strings.FieldsSeq("post-checkout reference-transaction post-index-change pre-auto-gc fsmonitor-watchman") {
		write(t, filepath.Join(git.Dir, ".git/hooks", hook), "#!/bin/sh\n"+program+"\n")
	}
	config := must(os.ReadFile(filepath.Join(git.Dir, ".git/config")))
	for key := range strings.FieldsSeq(`core.fsmonitor core.pager core.editor core.askPass core.sshCommand core.gitProxy
		core.alternateRefsCommand diff.external diff.x.textconv diff.x.command filter.x.clean filter.x.smudge filter.x.process
		merge.x.driver gpg.program gpg.ssh.program gpg.x509.program gpg.ssh.defaultKeyCommand credential.helper pager.log
		remote.origin.uploadpack remote.origin.receivepack remote.origin.vcs uploadpack.packObjectsHook sequence.editor
		interactive.diffFilter gc.recentObjectsHook trailer.x.cmd tar.x.command browser.x.cmd difftool.x.cmd mergetool.x.cmd`) {
		dot := strings.LastIndexByte(key, '.')
		config = fmt.Appendf(config, "[%s]\n%s = %s\n", key[:dot], key[dot+1:], program)
	}
	write(t, filepath.Join(git.Dir, ".git/config"), string(config))

	same(t, "history", must(readAll(t.Context(), git.Dir)), want)
	clone := filepath.Join(t.TempDir(), "clone")
	if err := gitcmd.Clone(t.Context(), git.Dir, clone, func(string) string { return "" }); err != nil {
		t.Fatal(err)
	}
	same(t, "history of a clone", must(readAll(t.Context(), clone)), want)
	same(t, "tracked", must(gitcmd.Tracked(t.Context(), git.Dir, "b.c")), true)
	if _, err := os.Stat(program + ".ran"); err == nil {
		t.Error("the program ran")
	}
	git.Git("ls-files")
	if _, err := os.Stat(program + ".ran"); err != nil {
		t.Error("plain git does not run the program either, so this proves nothing")
	}
}

func TestPipesAndLinksAreRefused(t *testing.T) {
	t.Parallel()
	other, ids := smallRepo(t)
	other.Git("pack-refs")
	for _, name := range []string{
		"", "HEAD", "config", "commondir", "packed-refs", "shallow", "refs/heads", "refs/heads/main", "objects", "objects/pack",
		"objects/pack/p.idx", "objects/info/alternates", "objects/" + ids[3][:2] + "/" + ids[3][2:],
	} {
		git, _ := smallRepo(t)
		path := filepath.Join(git.Dir, ".git", name)
		if err := errors.Join(os.RemoveAll(path), syscall.Mkfifo(path, 0o600)); err != nil {
			t.Fatal(err)
		}
		if _, err := readAll(t.Context(), git.Dir); err == nil {
			t.Errorf("a pipe at %q was accepted", name)
		}
		if err := errors.Join(os.Remove(path), os.Symlink(filepath.Join(other.Dir, ".git", name), path)); err != nil {
			t.Fatal(err)
		}
		if _, err := readAll(t.Context(), git.Dir); !errors.Is(err, ErrUnsafe) {
			t.Errorf("a link at %q: got %v", name, err)
		}
	}
}

func TestOtherRepositoriesAreNotRead(t *testing.T) {
	t.Parallel()
	private, _ := smallRepo(t)
	for name, text := range map[string]string{
		".git":           "gitdir: " + private.Dir + "/.git",
		".git/commondir": private.Dir + "/.git",
	} {
		git := gittest.New(t)
		write(t, filepath.Join(git.Dir, name), text)
		_, err := Open(t.Context(), git.Dir)
		wantError(t, err, ErrUnsafe)
	}
}

func TestAlternatesLendObjectsAndNoRefs(t *testing.T) {
	t.Parallel()
	lender, _ := smallRepo(t)
	want := must(readAll(t.Context(), lender.Dir))
	shared := lender.Clone("--shared")
	same(t, "shared", must(readAll(t.Context(), shared.Dir)), want)
	same(t, "shared twice", must(readAll(t.Context(), shared.Clone("--shared").Dir)), want)

	empty := gittest.New(t)
	write(t, filepath.Join(empty.Dir, ".git/objects/info/alternates"), lender.Dir+"/.git/objects")
	repo := must(Open(t.Context(), empty.Dir))
	defer repo.Close()
	if refs := must(repo.Refs(t.Context())); len(refs) > 0 {
		t.Errorf("got the lender's refs: %v", refs)
	}
	_, err := repo.Resolve(t.Context(), "main")
	wantError(t, err, ErrUnknownRevision)
}

func TestDamagedPacks(t *testing.T) {
	t.Parallel()
	git, _ := smallRepo(t)
	git.Pack()
	want := must(readAll(t.Context(), git.Dir))
	for _, name := range []string{packFile(git, ".pack"), packFile(git, ".idx")} {
		whole := must(os.ReadFile(name))
		for i := 0; i < len(whole); i += 7 {
			write(t, name, string(whole[:i]))
			_, err := readAll(t.Context(), git.Dir)
			wantError(t, err, ErrCorrupt)

			write(t, name, string(whole[:i])+string([]byte{^whole[i]})+string(whole[i+1:]))
			if got, err := readAll(t.Context(), git.Dir); err == nil && got != want {
				t.Errorf("a flip at %d of %s changed the history to %q", i, filepath.Ext(name), got)
			}
		}
		write(t, name, string(whole))
	}

	repo := open(t, git.Dir)
	if err := os.Truncate(packFile(git, ".pack"), 0); err != nil {
		t.Fatal(err)
	}
	_, err := repo.Resolve(t.Context(), "HEAD")
	wantError(t, err, ErrCorrupt)
}
