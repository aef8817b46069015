package cli

import (
	"context"
	"strings"

	"github.com/spf13/cobra"

	"docket/internal/cases"
	"docket/internal/desk"
)

func (a *app) approveCommand() *cobra.Command {
	var edit bool
	cmd := &cobra.Command{
		Use:   "approve ID [--edit [TEXT]]",
		Short: "Send what is suggested for a case",
		Long: `Send what is suggested for a case, exactly as "docket show" gives it. An issue or
pull request that has changed since it was assessed, or since you read it, is refused.

--edit opens the text in $VISUAL or $EDITOR, or replaces it by TEXT. A TEXT of "-"
is read from standard input.`,
		Example:           "  docket approve D-42\n  docket approve D-42 --edit\n  docket approve D-42 --edit \"Which version is this?\"",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			if len(args) > 1 && !edit {
				return cases.Refuse("approve takes one case; to change its text, add --edit")
			}
			return a.change(cmd.Context(), describeState, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				if edit {
					return a.approveEdited(cmd.Context(), d, who, args[0], args[1:])
				}
				return d.Approve(cmd.Context(), who, args[0], "")
			})
		},
	}
	cmd.Flags().BoolVar(&edit, "edit", false, "change the text before it is sent")
	return cmd
}

// approveEdited takes the new text from the arguments, or else from an editor.
func (a *app) approveEdited(ctx context.Context, d *desk.Desk, who desk.Person, name string, words []string) (desk.Outcome, error) {
	file, err := d.Show(ctx, who, name)
	if err == nil {
		err = d.CheckRead(ctx, who, file)
	}
	if err != nil {
		return desk.Outcome{}, err
	}
	var text string
	switch draft := file.Draft(); {
	case draft == nil:
		err = cases.Refuse("%s has no drafted text to edit: \"docket reply\" posts one", file.Label())
	case len(words) > 0:
		text, err = a.textToPost(words)
	default:
		text, err = a.editText(ctx, draft.Action.Text)
	}
	if err != nil {
		return desk.Outcome{}, err
	}
	if strings.TrimSpace(text) == "" {
		return desk.Outcome{}, cases.Refuse("the text is empty, so nothing was sent")
	}
	who.Saw = map[cases.ID]int{file.ID: file.Version}
	outcome, err := d.Approve(ctx, who, name, text)
	if err != nil && len(words) == 0 {
		a.rescue(text)
	}
	return outcome, err
}

func (a *app) overrideCommand() *cobra.Command {
	var action string
	cmd := &cobra.Command{
		Use:   "override ID --action CLASS [TEXT]",
		Short: "Replace what is suggested for an issue or pull request",
		Long: `Replace what is suggested for an issue or pull request. CLASS is respond,
close, dispatch or escalate, or for a pull request approve or request_changes.

TEXT is posted with it. Without one, respond and request_changes post the draft.`,
		Example:           "  docket override D-42 --action close\n  docket override D-7 --action request_changes \"Please add a test.\"",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			var class cases.Class
			if err := class.UnmarshalText([]byte(action)); err != nil {
				return err
			}
			text, err := a.textToPost(args[1:])
			if err != nil {
				return err
			}
			return a.change(cmd.Context(), describeState, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.Override(cmd.Context(), who, args[0], class, text)
			})
		},
	}
	cmd.Flags().StringVar(&action, "action", "", "the `CLASS` of action")
	_ = cmd.MarkFlagRequired("action") // the flag exists
	return cmd
}

func (a *app) rejectCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "reject ID",
		Short:             "Discard what is suggested for a case",
		Long:              "Discard what is suggested for a case. Nothing is sent, and the case stays for you to decide.",
		Example:           "  docket reject D-42",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			rejected := func(c *cases.Case) string { return "has no suggestion now, and " + describeState(c) }
			return a.change(cmd.Context(), rejected, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return d.Reject(cmd.Context(), who, args[0])
			})
		},
	}
}

func (a *app) replyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reply ID [TEXT]",
		Short: "Post your own words where a case came from",
		Long: `Post your own words where a case came from. A TEXT of "-" is read from standard
input. Without one, $VISUAL or $EDITOR opens.`,
		Example:           "  docket reply D-42 \"Thanks. Which version is this?\"\n  docket reply D-42 - < answer.md",
		Args:              cobra.MinimumNArgs(1),
		ValidArgsFunction: a.completeCases(liveStates()),
		RunE: func(cmd *cobra.Command, args []string) error {
			return a.change(cmd.Context(), describeState, func(d *desk.Desk, who desk.Person) (desk.Outcome, error) {
				return a.reply(cmd.Context(), d, who, args[0], args[1:])
			})
		},
	}
}

// approvalSteps returns the next commands for a case with proposed effects.
func approvalSteps(file *desk.File) []step {
	id := file.ID.String()
	for _, e := range file.Effects {
		if e.State != cases.EffectProposed {
			continue
		}
		steps := []step{{"approve " + id, "send it"}}
		if file.Draft() != nil {
			steps = append(steps, step{"approve " + id + " --edit", "change the text first"})
		}
		return append(steps, step{"reject " + id, "send nothing"})
	}
	return nil
}

// reply takes its text from the arguments, or else from an editor.
func (a *app) reply(ctx context.Context, d *desk.Desk, who desk.Person, name string, words []string) (desk.Outcome, error) {
	// A mistyped name is refused before anything is written for it.
	_, err := d.Show(ctx, who, name)
	var text string
	switch {
	case err != nil:
	case len(words) > 0:
		text, err = a.textToPost(words)
	default:
		text, err = a.editText(ctx, "")
	}
	if err != nil {
		return desk.Outcome{}, err
	}
	outcome, err := d.Reply(ctx, who, name, text)
	if err != nil && len(words) == 0 {
		a.rescue(text)
	}
	return outcome, err
}

// textToPost is [app.textOf] for a command that takes one case, where others
// take several: a second id must not be published as a comment.
func (a *app) textToPost(words []string) (string, error) {
	if len(words) > 0 {
		if id, ok := cases.ParseID(words[0]); ok && (len(words) == 1 || strings.EqualFold(words[0], id.String())) {
			return "", cases.Refuse("this takes one case, and would post %q as text: name one at a time, or quote the whole text", id)
		}
	}
	return a.textOf(words)
}
