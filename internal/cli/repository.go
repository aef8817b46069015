package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"docket/internal/cases"
	"docket/internal/config"
	"docket/internal/desk"
	"docket/internal/gitcmd"
	"docket/internal/gitstore"
	"docket/internal/history"
	"docket/internal/rank"
)

// declareRepo declares --repo, and keeps a command's flags in their order.
func declareRepo(flags *pflag.FlagSet, repo *string) {
	flags.SortFlags = false
	flags.StringVar(repo, "repo", "", "the top `DIR` of the code (default: the checkout that you are in)")
}

// declareCode declares the flags of every command that mines a repository.
func declareCode(flags *pflag.FlagSet, opts *history.Options) {
	declareRepo(flags, &opts.Repo)
	flags.StringVar(&opts.Pin, "pin", "", "read it as of this `REV` (default: HEAD)")
	flags.StringArrayVar(&opts.Paths, "paths", nil, "read only this `PATHSPEC`, from its top; repeats")
	flags.StringArrayVar(&opts.Packs, "pack", nil, "a `FILE` of further guard rules; repeats")
	flags.BoolVar(&opts.Offline, "offline", false, "fetch no URL")
}

func declareVulns(flags *pflag.FlagSet, opts *history.Options) {
	flags.StringArrayVar(&opts.Vulns, "vulns", nil, "a `FILE` or https URL about earlier vulnerabilities; repeats")
}

func declareParent(flags *pflag.FlagSet, opts *history.Options) {
	flags.StringVar(&opts.Parent, "parent", "", "what it is a fork of, as an https `URL` or a folder")
	flags.StringArrayVar(&opts.ParentPaths, "parent-paths", nil, "read only this `PATHSPEC` of the parent; repeats")
	flags.StringVar(&opts.Import, "import", "", "the `REV` that copied the parent's code in (default: the root commit)")
}

// refuseEmptyFlags catches the shell variable that was not set, which would
// otherwise select a default, and so other code than was meant.
func refuseEmptyFlags(flags *pflag.FlagSet) (err error) {
	flags.Visit(func(flag *pflag.Flag) {
		if flag.Value.String() == "" {
			err = cases.Refuse("--%s is empty", flag.Name)
		}
	})
	return err
}

// checkoutOf returns the top of the checkout that holds dir, or else dir.
func checkoutOf(dir string) string {
	if top, ok := gitcmd.TopLevel(dir); ok {
		return top
	}
	return dir
}

func isRepository(ctx context.Context, dir string) bool {
	repo, err := gitstore.Open(ctx, dir)
	return err == nil && repo.Close() == nil
}

// A surrounding is what a workspace offers to a command that needs none.
type surrounding struct {
	root string
	// workspace is nil, and settings zero, if its docket.yml cannot be used.
	workspace *config.Workspace
	settings  config.History
}

// completeCode fills in what the flags leave to the workspace. It goes on
// without a docket.yml that was merely found and cannot be used: the checkout
// under audit must not be able to stop the audit.
func (a *app) completeCode(cmd *cobra.Command, opts *history.Options) (s surrounding, err error) {
	if err := refuseEmptyFlags(cmd.Flags()); err != nil {
		return s, err
	}
	if s.root, _, err = config.Locate(a.configOptions()); err != nil {
		return s, refused(err)
	}
	switch workspace, err := a.workspace(cmd.Context()); {
	case err == nil:
		s.workspace, s.settings = workspace, workspace.History
	case a.configFile != "" || a.Getenv("DOCKET_CONFIG") != "":
		return s, err
	default:
		cause, _, _ := strings.Cut(err.Error(), "\n")
		a.warn("going on without the workspace's settings: " + cause)
	}

	if opts.Repo == "" {
		opts.Repo = checkoutOf(s.root)
		if len(opts.Paths) == 0 {
			opts.Paths = s.settings.Paths
		}
	}
	for i, pack := range opts.Packs {
		opts.Packs[i] = a.path(pack)
	}
	opts.Packs = slices.Concat(s.settings.Packs, opts.Packs)
	opts.Keywords = cmp.Or(opts.Keywords, s.settings.Keywords)
	opts.HTTP, opts.Getenv = a.HTTP, a.Getenv
	opts.Dir, err = a.workingDir()
	return s, err
}

// workingDir returns the absolute path of -C, with links resolved.
func (a *app) workingDir() (string, error) {
	dir, err := filepath.Abs(a.dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	return dir, refused(err)
}

// knownAdvisories returns the CVE cases of the workspace, if it has a ledger.
// Mining needs none, and so goes on without one that cannot be read.
func (a *app) knownAdvisories(ctx context.Context, s surrounding) []rank.Advisory {
	if s.workspace == nil {
		return nil
	}
	known, err := desk.AdvisoriesOf(ctx, s.workspace, a.deskOptions(), personAt(s.workspace))
	if err != nil {
		a.warn("going on without the ledger's CVE cases: " + err.Error())
	}
	return known
}

// historyError gives an error of package history its exit status.
func historyError(err error) error {
	if _, ok := errors.AsType[*history.RepositoryError](err); ok {
		return unreadable(err)
	}
	return err
}

// unreadable marks an error as that of the repository.
func unreadable(err error) error {
	if errors.Is(err, gitstore.ErrNotRepository) {
		err = fmt.Errorf("%w\nwork inside a checkout, or give --repo the top folder of one", err)
	}
	return repositoryError{err}
}
