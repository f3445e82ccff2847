package main

import (
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// The kinds of the flags that name files. [command.checkPaths] checks every flag of the kind outputFile.
var (
	inputFile  = kind[string]{"file", word.parse, report.Text}
	outputFile = kind[string]{"outfile", word.parse, report.Text}.
			where(func(path string) bool { return path != "" }, "must name a file")
	plotFile = outputFile.where(func(path string) bool { return chart.Format(path) != "" },
		"the name must end in .svg, .png or .pdf")
)

func isOutput(flag *pflag.Flag) bool {
	return flag.Value.Type() == outputFile.name || flag.Name == "output"
}

// checkPaths refuses an output that cannot be written, or that would replace another file of the run.
// The inputs are those given, and any that the flags name.
func (c *command) checkPaths(inputs ...string) error {
	type output struct{ flag, path string }
	var outputs []output
	taken := slices.Clone(inputs)
	c.Flags().Visit(func(flag *pflag.Flag) {
		for _, value := range flagValues(flag) {
			if isOutput(flag) {
				outputs = append(outputs, output{flag.Name, value})
			} else if !slices.Contains(incidental, flag.Name) {
				taken = append(taken, filesNamed(value)...)
			}
		}
	})
	for _, out := range outputs {
		for _, other := range taken {
			if files.Replaces(out.path, other) {
				return fail.Param(out.flag, out.path, "would replace %s, which this run also uses", other)
			}
		}
		if err := files.Check(out.path); err != nil {
			return fail.Param(out.flag, out.path, "cannot be written: %v", err)
		}
		taken = append(taken, out.path)
	}
	return nil
}

func flagValues(flag *pflag.Flag) []string {
	if repeated, ok := flag.Value.(pflag.SliceValue); ok {
		return repeated.GetSlice()
	}
	return []string{flag.Value.String()}
}

// filesNamed returns the existing files that a flag's value may name: all of it, or
// the part after a colon or before an @, as in schedule:FILE@RULE.
func filesNamed(value string) (paths []string) {
	for rest, more := value, true; more; _, rest, more = strings.Cut(rest, ":") {
		for _, end := range regexp.MustCompile(`@|$`).FindAllStringIndex(rest, -1) {
			path := strings.TrimSpace(rest[:end[0]])
			if info, err := os.Stat(path); err == nil && !info.IsDir() {
				paths = append(paths, path)
			}
		}
	}
	return paths
}
