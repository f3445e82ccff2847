// Margincheck verifies the theory of online active learning against simulation.
// Run margincheck --help for its commands.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

// The exit statuses.
const (
	exitDone       = 0
	exitFailed     = 1
	exitBadInput   = 2
	exitUnresolved = 3
)

func main() {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second interrupt kills at once.
	os.Exit(run(ctx, os.Args[1:], os.Stdout, os.Stderr))
}

// run executes one command line, reports its error, and returns its exit status.
func run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	root := rootCommand()
	root.SetArgs(append([]string{}, args...)) // With nil, cobra would read os.Args.
	root.SetOut(stdout)
	root.SetErr(stderr)
	started := false
	root.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		started = true
		return refuseRepeats(cmd, args)
	}
	err := root.ExecuteContext(ctx)
	if err != nil && !started {
		err = fail.Invalid("%w", err)
	}
	status, message := outcome(err)
	if message != "" {
		fmt.Fprintln(stderr, "margincheck:", strings.Join(strings.Fields(report.OneLine(message)), " "))
	}
	return status
}

func rootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:   "margincheck",
		Short: "Verify the theory of online active learning against simulation",
		Example: `  margincheck verify
  margincheck converge --policy myopic-cost --eta 2`,
		Version:       report.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	root.SetUsageTemplate(strings.ReplaceAll(root.UsageTemplate(), ".FlagUsages", ".FlagUsagesWrapped 110"))
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(sweepCommand(), describeCommand())
	for _, c := range commands() {
		root.AddCommand(c.Command)
	}
	return root
}

// commands returns fresh ones, which share no state, so a sweep can run several at once.
func commands() []*command {
	return []*command{
		verifyCommand(), limitCommand(), simulateCommand(), convergeCommand(), judgeCommand(), lawsCommand(),
		optimizeCommand(), validateCommand(), streamCommand(), boundCommand(), twoLayerCommand(), boundaryCommand(),
		selfTrainCommand(),
	}
}

// verdictErrors carry to the exit status a verdict that the report has already shown.
var verdictErrors = map[verify.Verdict]error{
	verify.Fail:       errors.New("the verdict is fail"),
	verify.Unresolved: errors.New("the verdict is unresolved"),
}

// outcome returns the exit status of an error, and the message that explains it.
func outcome(err error) (status int, message string) {
	switch {
	case err == nil:
		return exitDone, ""
	case errors.Is(err, verdictErrors[verify.Unresolved]):
		return exitUnresolved, ""
	case errors.Is(err, verdictErrors[verify.Fail]):
		return exitFailed, ""
	case errors.Is(err, context.Canceled):
		return exitFailed, "interrupted"
	case errors.Is(err, model.ErrInvalid), errors.Is(err, model.ErrNoAnswer):
		return exitBadInput, view.Explain(err)
	}
	return exitFailed, view.Explain(err)
}
