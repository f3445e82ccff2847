//go:build unix

package main

import (
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/evidence"
)

// It runs the command of the page as it stands, and finds each line of its table in their output.
func TestTheWorkedExample(t *testing.T) {
	if !evidence.FullTier() {
		t.Skip("in the full tier: set MARGINCHECK_FULL=1")
	}
	page := readDocument(t, "../../docs/workbench.md")
	blocks := func(language string) (text string) {
		for _, block := range regexp.MustCompile("(?s)```"+language+"\n(.*?)```").FindAllStringSubmatch(page, -1) {
			text += block[1]
		}
		return text
	}
	shell := exec.CommandContext(t.Context(), "sh", "-ec", blocks("sh"))
	shell.Dir = t.TempDir()
	output, err := shell.CombinedOutput()
	if err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	words := func(text string) string { return strings.Join(strings.Fields(text), " ") }
	if want := words(blocks("text")); want == "" || !strings.Contains(words(string(output)), want) {
		t.Errorf("the page's table is not in the output:\n%s", output)
	}
	written := folderContents(t, shell.Dir)
	for name, want := range map[string]string{"league.tex": `\begin{tabular}`, "league.pdf": "%PDF",
		"league.html": "A league of 3 policies"} {
		if !strings.Contains(written[name], want) {
			t.Errorf("%s lacks %s", name, want)
		}
	}
}
