package gitcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"path/filepath"
	"strings"
)

// ErrBadSource reports a source that [Clone] does not take.
var ErrBadSource = errors.New("the source must be an https URL without credentials, or an absolute path")

// Clone copies the branches and tags of source into a new bare repository at
// the absolute path dir. The source is an https URL or an absolute local path.
//
// It sends no credentials, follows redirects to https only, leaves submodules
// out, installs no hooks, and gives up on a transfer that stalls for a minute.
// Of the caller's environment, which getenv reads, git sees only the settings
// for a proxy and for certificate authorities.
func Clone(ctx context.Context, source, dir string, getenv func(string) string) error {
	protocol, err := protocolOf(ctx, source)
	if err != nil {
		return fmt.Errorf("clone: %w", err)
	}
	env := []string{"GIT_ALLOW_PROTOCOL=" + protocol}
	for _, name := range []string{"https_proxy", "HTTPS_PROXY", "no_proxy", "NO_PROXY", "SSL_CERT_FILE", "SSL_CERT_DIR", "GIT_SSL_CAINFO"} {
		if value := getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	_, err = invocation{dir: filepath.Dir(dir), limit: MaxOutput, env: env, args: append(safeOptions(),
		"-c", "credential.helper=",
		"-c", "core.askPass=",
		"-c", "http.lowSpeedLimit=1000",
		"-c", "http.lowSpeedTime=60",
		"-c", "transfer.bundleURI=false",
		// Without --no-local git would copy links and alternates as they are.
		"clone", "--quiet", "--bare", "--no-local", "--no-recurse-submodules", "--template=",
		"--upload-pack="+uploadPack(protocol), "--", source, dir,
	)}.run(ctx)
	if err != nil {
		return fmt.Errorf("clone %s: %w", source, err)
	}
	return nil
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
