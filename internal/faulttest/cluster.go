package faulttest

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
)

// A Cluster is a throwaway PostgreSQL of the drill's own, on a Unix socket.
type Cluster struct {
	programs, dir string
	// owner is set for root, as whom PostgreSQL does not run.
	owner *syscall.Credential
}

// StartCluster creates a cluster with the programs in a folder. The caller must
// close it.
func StartCluster(ctx context.Context, programs string) (*Cluster, error) {
	dir, err := os.MkdirTemp("", "docket-cluster-")
	if err != nil {
		return nil, err
	}
	c := &Cluster{programs: programs, dir: dir}
	if os.Geteuid() == 0 {
		err = c.handOver()
	}
	if err == nil {
		err = c.run(ctx, "initdb", "--username=docket", "--auth=trust", "--encoding=UTF8", "--locale=C", "--no-sync")
	}
	if err == nil {
		err = c.start(ctx)
	}
	if err != nil {
		c.Close(ctx)
		return nil, err
	}
	return c, nil
}

func (c *Cluster) handOver() error {
	account, err := user.Lookup("postgres")
	if err != nil {
		return err
	}
	uid, uidErr := strconv.ParseUint(account.Uid, 10, 31)
	gid, gidErr := strconv.ParseUint(account.Gid, 10, 31)
	if err := errors.Join(uidErr, gidErr); err != nil {
		return err
	}
	c.owner = &syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}
	return os.Chown(c.dir, int(uid), int(gid))
}

func (c *Cluster) run(ctx context.Context, program string, args ...string) error {
	return c.asOwner(exec.CommandContext(ctx, filepath.Join(c.programs, program), append(args, "--pgdata=data")...)) //nolint:gosec // the caller's PostgreSQL
}

func (c *Cluster) asOwner(cmd *exec.Cmd) error {
	cmd.Dir, cmd.SysProcAttr = c.dir, &syscall.SysProcAttr{Credential: c.owner}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", cmd, err, out)
	}
	return nil
}

func (c *Cluster) start(ctx context.Context) error {
	return await(ctx, "PostgreSQL starts", func() error {
		return c.run(ctx, "pg_ctl", "start", "--wait", "--log=log", "--options=-c listen_addresses= -k "+c.dir)
	})
}

// crash stops the cluster without a checkpoint, unless it has stopped itself.
func (c *Cluster) crash(ctx context.Context) {
	_ = c.run(ctx, "pg_ctl", "stop", "--wait", "--mode=immediate")
}

// URL implements [Database].
func (c *Cluster) URL() string { return "postgres://docket@/postgres?host=" + c.dir }

// Restart crashes the cluster, which then recovers from its write-ahead log.
func (c *Cluster) Restart(ctx context.Context, meanwhile func()) error {
	c.crash(ctx)
	meanwhile()
	return c.start(ctx)
}

// Fill fails every write of the cluster's processes, and then restarts it.
func (c *Cluster) Fill(ctx context.Context, meanwhile func()) error {
	lock, err := os.ReadFile(filepath.Join(c.dir, "data", "postmaster.pid"))
	if err != nil {
		return err
	}
	parent, _, _ := strings.Cut(string(lock), "\n")
	children, err := exec.CommandContext(ctx, "pgrep", "-P", parent).Output() //nolint:gosec // our own cluster's id
	if err != nil {
		return fmt.Errorf("list the processes of the cluster: %w", err)
	}
	for i, word := range strings.Fields(parent + " " + string(children)) {
		pid, err := strconv.Atoi(word)
		if err == nil {
			err = c.asOwner(limitFiles(ctx, pid, true))
		}
		if err != nil && i == 0 { // a child may have ended
			return err
		}
	}
	meanwhile()
	return c.Restart(ctx, func() {})
}

// Close stops the cluster and removes it.
func (c *Cluster) Close(ctx context.Context) {
	c.crash(context.WithoutCancel(ctx))
	_ = os.RemoveAll(c.dir) // it is in the temporary folder
}
