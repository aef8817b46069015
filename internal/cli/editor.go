package cli

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"docket/internal/cases"
	"docket/internal/escape"
	"docket/internal/notify"
	"docket/internal/textfile"
)

// editText lets the person change a text in their editor, which inherits what a
// terminal or a desktop needs, and no credential.
func (a *app) editText(ctx context.Context, text string) (string, error) {
	editor := cmp.Or(a.Getenv("VISUAL"), a.Getenv("EDITOR"))
	if editor == "" {
		return "", cases.Refuse("no editor is set: set EDITOR, or give the text after the case")
	}
	dir, err := os.MkdirTemp("", "docket-edit-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	path := filepath.Join(dir, "reply.md")
	if err := os.WriteFile(path, []byte(text+"\n"), 0o600); err != nil {
		return "", err
	}
	// As for git, the variable is a shell command, which may have arguments.
	cmd := exec.CommandContext(ctx, "sh", "-c", editor+` "$1"`, "sh", path)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = a.Stdin, a.Stderr, a.Stderr
	cmd.Env = notify.Environment(a.Getenv, "TERM", "COLORTERM", "TERMINFO", "LC_CTYPE", "SHELL", "DISPLAY", "WAYLAND_DISPLAY",
		"XAUTHORITY", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_RUNTIME_DIR", "VSCODE_IPC_HOOK_CLI")
	if err := cmd.Run(); err != nil {
		return "", fmt.Errorf("the editor failed, so nothing was sent: %w", err)
	}
	edited, err := textfile.Read(path, maxTyped)
	return textfile.Text(edited), err
}

// rescue shows a text from the editor that was then refused, and has no other copy.
func (a *app) rescue(text string) {
	if strings.TrimSpace(text) != "" {
		a.diag.Printf("your text was:\n%s", escape.Terminal(text))
	}
}
