package main

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// describeCommand lets the Python package learn the commands, so that it keeps no list of its own.
func describeCommand() *cobra.Command {
	return &cobra.Command{
		Use:    "describe",
		Short:  "Print the arguments and flags of every command as JSON",
		Hidden: true,
		Args:   cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			encoder := json.NewEncoder(cmd.OutOrStdout())
			encoder.SetIndent("", "  ")
			return encoder.Encode(map[string]any{"commands": describeBelow(rootCommand())})
		},
	}
}

func describeBelow(parent *cobra.Command) (all []report.Fields) {
	for _, cmd := range parent.Commands() {
		if cmd.HasFlags() { // The others only hold commands.
			var d report.Fields
			d.Set("name", strings.TrimPrefix(cmd.CommandPath(), "margincheck ")) // such as "limit" or "sweep run"
			d.Set("description", cmp.Or(cmd.Long, cmd.Short))
			d.Set("arguments", describeArguments(cmd))
			d.Set("flags", describeFlags(cmd))
			all = append(all, d)
		}
		all = append(all, describeBelow(cmd)...)
	}
	return all
}

// describeArguments reads the usage line, in which brackets mark what is optional.
func describeArguments(cmd *cobra.Command) (arguments report.Table) {
	required := true
	for _, word := range strings.Fields(cmd.Use)[1:] {
		required = required && !strings.HasPrefix(word, "[")
		name, _, _ := strings.Cut(strings.Trim(word, "[]"), ".")
		row := arguments.Row()
		row.Data("name", strings.ToLower(name))
		row.Data("required", required)
		row.Data("repeats", strings.Contains(word, "..."))
	}
	return arguments
}

func describeFlags(cmd *cobra.Command) (flags report.Table) {
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		_, help := pflag.UnquoteUsage(flag)
		value := flagParam(flag)
		chosenLater := flag.Value.String() == "0" && strings.Contains(help, "(default")
		if value.String() == "" || chosenLater {
			value = report.Value{}
		}
		row := flags.Row()
		row.Data("name", flag.Name)
		row.Data("kind", itemKind(flag))
		row.Data("repeats", repeats(flag))
		row.Data("default", value)
		row.Data("help", help)
	})
	return flags
}

// itemKind names the kind of one value of a flag: number, int, bool, file, outfile or text.
func itemKind(flag *pflag.Flag) string {
	if isOutput(flag) {
		return outputFile.name
	}
	placeholder, _ := pflag.UnquoteUsage(flag) // A switch has none.
	switch name := strings.TrimSuffix(cmp.Or(placeholder, "bool"), listSuffix); name {
	case number.name, whole.name, inputFile.name, "bool":
		return name
	}
	return word.name
}
