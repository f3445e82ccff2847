package main

import (
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/catalog"
)

func TestHelpListsThePoliciesThatACommandRuns(t *testing.T) {
	samples := strings.NewReplacer("LO,HI", "0,1", "B[,STEP[,SD]]", "1", "B[,STEP]", "1")
	for _, c := range []*command{limitCommand(), simulateCommand()} {
		for _, form := range catalog.Forms(^catalog.Kind(0)) {
			if strings.HasSuffix(form, ":FILE") {
				continue
			}
			policy := regexp.MustCompile(`:[A-Z]\w*$`).ReplaceAllString(samples.Replace(form), ":1")
			args := []string{c.Name(), "--policy", policy, "--times", "0.01"}
			runs := run(t.Context(), args, io.Discard, io.Discard) == exitDone
			if listed := strings.Contains(c.Flag("policy").Usage, " "+form); listed != runs {
				t.Errorf("%s: that it lists %s is %t, and that it runs it %t", c.Name(), policy, listed, runs)
			}
		}
	}
}
