package gitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// ErrBadSource reports a source that [Clone] does not take.
var ErrBadSource = errors.New("the source must be an https URL without credentials, or an absolute path")

// Clone copies the branches and tags of source into a new bare repository at
// the absolute path dir. The source is an https URL or an absolute local path.
//
// It sends no credentials, follows redirects to https only, leaves submodules
// out, installs no hooks, and gives up on a server that stalls for a minute.
// Of the caller's environment, which getenv reads, git sees only the settings
// for a proxy and for certificate authorities.
func Clone(ctx context.Context, source, dir string, getenv func(string) string) error {
	return clone(ctx, source, dir, getenv, patience{answer: time.Minute, stall: time.Minute})
}

// patience is how long a server may take to answer at first, and to go on later.
type patience struct{ answer, stall time.Duration }

func clone(ctx context.Context, source, dir string, getenv func(string) string, wait patience) error {
	protocol, err := protocolOf(ctx, source)
	if err != nil {
		return fmt.Errorf("clone: %w", err)
	}
	git := invocation{dir: filepath.Dir(dir), limit: MaxOutput, env: []string{"GIT_ALLOW_PROTOCOL=" + protocol}, args: append(safeOptions(),
		"-c", "credential.helper=",
		"-c", "core.askPass=",
		"-c", "http.lowSpeedLimit=1000",
		"-c", fmt.Sprintf("http.lowSpeedTime=%.0f", wait.stall.Seconds()),
		"-c", "transfer.bundleURI=false",
	)}
	for _, name := range []string{"https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"} {
		if value := getenv(name); value != "" {
			git.env = append(git.env, name+"="+value)
		}
	}
	if protocol == "https" {
		err = git.reach(ctx, source, wait.answer)
	}
	if err == nil {
		// Without --no-local git would copy links and alternates as they are.
		git.args = append(git.args, "clone", "--quiet", "--bare", "--no-local", "--no-recurse-submodules", "--template=",
			"--upload-pack="+uploadPack(protocol), "--", source, dir)
		_, err = git.run(ctx)
	}
	if err != nil {
		return fmt.Errorf("clone %s: %w", source, err)
	}
	return nil
}

// reach fails unless a URL answers in time. Git watches the speed only once it is
// connected, and has no setting for how long it waits until then.
func (in invocation) reach(ctx context.Context, address string, within time.Duration) error {
	ctx, cancel := context.WithTimeoutCause(ctx, within, fmt.Errorf("no answer within %.0f s", within.Seconds()))
	defer cancel()
	// Unlike clone, ls-remote would read the configuration of a repository around it.
	in.env = append(slices.Clip(in.env), "GIT_DIR="+os.DevNull)
	in.args = append(slices.Clip(in.args), "ls-remote", "--heads", "--", address, "HEAD")
	_, err := in.run(ctx)
	return err
}

// uploadPack returns the shell command that serves a source. Git starts a local
// one without the options and variables that protect it, so they are repeated.
func uploadPack(protocol string) string {
	if protocol != "file" {
		return "git-upload-pack"
	}
	return "GIT_GRAFT_FILE=/dev/null/none GIT_NO_REPLACE_OBJECTS=1 git '" + strings.Join(safeOptions(), "' '") + "' upload-pack"
}

func protocolOf(ctx context.Context, source string) (string, error) {
	if filepath.IsAbs(source) {
		return "file", refusePartialClone(ctx, source)
	}
	u, err := url.Parse(source)
	if err != nil || !strings.HasPrefix(source, "https://") || u.Hostname() == "" || u.User != nil || strings.ContainsAny(source, "?#") {
		return "", ErrBadSource
	}
	return "https", nil
}

// refusePartialClone guards a git that predates GIT_NO_LAZY_FETCH: serving a
// partial clone, it would fetch with a program of the source's choosing.
func refusePartialClone(ctx context.Context, dir string) error {
	_, err := Run(ctx, dir, "config", "--get-regexp", `^(extensions\.partialclone|remote\..*\.promisor)$`)
	if exit, ok := errors.AsType[*ExitError](err); ok && exit.Status == 1 {
		return nil
	}
	return cmp.Or(err, errors.New("the source is a partial clone"))
}
