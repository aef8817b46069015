package cli

import (
	"runtime/debug"
	"strings"

	"github.com/spf13/cobra"
)

// version is set by the linker in a release build.
var version string

func (a *app) rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "docket",
		Short: "A security triage desk",
		Long: `docket puts the security work of a project in one inbox, with the evidence
attached, and records what you decide.

Exit status: 0 done; 1 finished, but a source, file or send failed;
2 usage or refused input; 3 the repository cannot be read.`,
		Example: `  docket init                       # write docket.yml for this repository
  docket run                        # read every source; list what needs you
  docket show D-1                   # one case, with its evidence
  docket decide D-1 out "not used"  # decide it`,
		Version:           buildVersion(),
		SilenceErrors:     true,
		SilenceUsage:      true,
		PersistentPreRunE: a.accept,
	}
	root.SetVersionTemplate("docket {{.Version}}\n")
	root.SetIn(a.Stdin)
	root.SetOut(a.Stdout)
	root.SetErr(a.Stderr)

	flags := root.PersistentFlags()
	flags.StringVarP(&a.dir, "directory", "C", "", "work in `DIR`, as if started there")
	flags.StringVar(&a.configFile, "config", "", "read, and trust, this `FILE` in place of docket.yml")
	flags.BoolVar(&a.json, "json", false, "print one JSON object a line")

	group := func(title string, commands ...*cobra.Command) {
		root.AddGroup(&cobra.Group{ID: title, Title: title + ":"})
		for _, command := range commands {
			command.GroupID = title
			root.AddCommand(command)
		}
	}
	group("Triage",
		a.runCommand(),
		a.inboxCommand(),
		a.showCommand(),
		a.decideCommand(),
		a.reopenCommand(),
		a.noteCommand(),
		a.assignCommand(),
		a.dueCommand(),
		a.justifyCommand(),
	)
	group("Answering and following up",
		a.approveCommand(),
		a.overrideCommand(),
		a.rejectCommand(),
		a.replyCommand(),
		a.reportCommand(),
		a.outboxCommand(),
		a.disclosuresCommand(),
	)
	group("Analysis",
		a.scopeCommand(),
		a.historyCommand(),
		a.checkCommand(),
		a.fixesCommand(),
		a.forkCommand(),
		a.threatCommand(),
		a.packetCommand(),
	)
	group("In and out",
		a.importCommand(),
		a.exportCommand(),
		a.serveCommand(),
		a.mcpCommand(),
	)
	group("Setting up",
		a.initCommand(),
		a.trustCommand(),
		a.tokenCommand(),
		a.doctorCommand(),
		a.modelsCommand(),
		a.backupCommand(),
		a.restoreCommand(),
	)
	root.SetFlagErrorFunc(explainFlag)
	explainArguments(root)
	refuseUnknownTopics(root)
	return root
}

func buildVersion() string {
	if version != "" {
		return version
	}
	if info, ok := debug.ReadBuildInfo(); ok && strings.HasPrefix(info.Main.Version, "v") {
		return strings.TrimPrefix(info.Main.Version, "v")
	}
	return "0.0.0-dev"
}
