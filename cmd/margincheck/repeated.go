package main

import (
	"fmt"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// warnOfDroppedFlags reads a parsed command line again, for flags whose earlier value a later one replaced.
func warnOfDroppedFlags(cmd *cobra.Command, args []string) {
	flags, given := pflag.NewFlagSet("", pflag.ContinueOnError), map[string]string{}
	flags.AddFlagSet(cmd.Flags())
	_ = flags.ParseAll(args, func(flag *pflag.Flag, value string) error { // It has parsed once.
		_, gathers := flag.Value.(pflag.SliceValue)
		if earlier, repeated := given[flag.Name]; repeated && !gathers && earlier != value {
			warning := fmt.Sprintf("--%s is given more than once, and only the last counts: %.60q is dropped", flag.Name, earlier)
			if flag.Name == "policy" {
				warning += "; validate and stream compare several"
			}
			fmt.Fprintln(cmd.ErrOrStderr(), "margincheck: warning:", report.OneLine(warning))
		}
		given[flag.Name] = value
		return nil
	})
}
