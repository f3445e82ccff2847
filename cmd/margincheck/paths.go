package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/chart"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

var inputFile = kind[string]{"file", word.parse, report.Text}

// outputFile is the kind of a flag that names a file to write. It is checked
// before any work is done.
var outputFile = kind[string]{"file", func(path string) (string, error) {
	if err := files.Check(path); err != nil {
		return "", fmt.Errorf("cannot be written: %w", err)
	}
	return path, nil
}, report.Text}

var plotFile = kind[string]{"file", func(path string) (string, error) {
	if _, err := chart.Format(path); err != nil {
		return "", err
	}
	return outputFile.parse(path)
}, report.Text}

// spareFiles refuses a flag's output file, if it has one, that is among the others of a run.
func spareFiles(flag, output string, others ...string) error {
	existing, _ := os.Stat(output)
	for _, other := range others {
		info, _ := os.Stat(other)
		if output != "" && (filepath.Clean(output) == filepath.Clean(other) || os.SameFile(existing, info)) {
			return fail.Param(flag, output, "would replace %s, another file of this run", other)
		}
	}
	return nil
}
