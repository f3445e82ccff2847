package main

import (
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/internal/fail"
)

// repeats reports whether a flag keeps every value that it is given.
func repeats(flag *pflag.Flag) bool {
	_, gathers := flag.Value.(pflag.SliceValue)
	return gathers || strings.HasSuffix(flag.Value.Type(), listSuffix)
}

// refuseRepeats reads a parsed command line again, to find a flag that holds one value and was given two.
func refuseRepeats(cmd *cobra.Command, args []string) error {
	flags, given := pflag.NewFlagSet("", pflag.ContinueOnError), map[string]string{}
	flags.AddFlagSet(cmd.Flags())
	return flags.ParseAll(args, func(flag *pflag.Flag, value string) error {
		earlier, repeated := given[flag.Name]
		given[flag.Name] = value
		if !repeated || repeats(flag) || earlier == value {
			return nil
		}
		hint := ""
		if flag.Name == "policy" {
			hint = "; validate and stream compare several policies"
		}
		return fail.Param(flag.Name, strconv.Quote(value),
			"this flag takes one value, and was already given %q%s", earlier, hint)
	})
}
