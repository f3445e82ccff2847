package main

import (
	"cmp"
	"encoding/json"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

type commandDescription struct {
	Name        string                `json:"name"` // such as "limit" or "sweep run"
	Description string                `json:"description"`
	Arguments   []argumentDescription `json:"arguments"`
	Flags       []flagDescription     `json:"flags"`
}

type argumentDescription struct {
	Name     string `json:"name"`
	Required bool   `json:"required"`
	Repeats  bool   `json:"repeats"`
}

type flagDescription struct {
	Name    string       `json:"name"`
	Kind    string       `json:"kind"`    // of one value: number, int, bool, file, outfile or text
	Repeats bool         `json:"repeats"` // it may be given once for each of several values
	Default report.Value `json:"default"` // null if the command chooses, or needs none
	Help    string       `json:"help"`
}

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

func describeBelow(parent *cobra.Command) (all []commandDescription) {
	for _, cmd := range parent.Commands() {
		if cmd.HasFlags() { // The others only hold commands.
			all = append(all, describe(cmd))
		}
		all = append(all, describeBelow(cmd)...)
	}
	return all
}

func describe(cmd *cobra.Command) commandDescription {
	d := commandDescription{
		Name:        strings.TrimPrefix(cmd.CommandPath(), cmd.Root().Name()+" "),
		Description: cmp.Or(cmd.Long, cmd.Short),
		Arguments:   []argumentDescription{},
	}
	required := true
	for _, word := range strings.Fields(cmd.Use)[1:] {
		required = required && !strings.HasPrefix(word, "[")
		name, _, _ := strings.Cut(strings.Trim(word, "[]"), ".")
		several := strings.Contains(word, "...") || strings.Contains(word, "…")
		d.Arguments = append(d.Arguments, argumentDescription{strings.ToLower(name), required, several})
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		if flag.Hidden {
			return
		}
		_, help := pflag.UnquoteUsage(flag)
		f := flagDescription{Name: flag.Name, Kind: itemKind(flag), Repeats: repeats(flag), Help: help}
		chosenLater := flag.Value.String() == "0" && strings.Contains(help, "(default")
		if flagParam(flag).String() != "" && !chosenLater {
			f.Default = flagParam(flag)
		}
		d.Flags = append(d.Flags, f)
	})
	return d
}

// itemKind names the kind of one value of a flag.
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
