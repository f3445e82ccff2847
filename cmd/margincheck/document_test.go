package main

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
	"github.com/margincheck/margincheck/cmd/margincheck/internal/view"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim"
	"github.com/margincheck/margincheck/verify"
	"github.com/margincheck/margincheck/verify/claims"
)

// generated matches a block of VERIFY.md. It holds the claims of the areas
// that it names, or else the convergence table.
var generated = regexp.MustCompile(`(?s)<!-- generated: ([a-z ]+) -->\n.*?<!-- end -->`)

func TestVerifyDocumentIsCurrent(t *testing.T) {
	const path = "../../VERIFY.md"
	stored, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	unlisted := claims.All()
	old := strings.ReplaceAll(string(stored), "\r\n", "\n")
	fresh := generated.ReplaceAllStringFunc(old, func(block string) string {
		subject := generated.FindStringSubmatch(block)[1]
		var tables []report.Table
		if subject == "convergence" {
			tables = convergenceTables(t)
		} else {
			tables = []report.Table{takeClaims(&unlisted, strings.Fields(subject))}
		}
		var out strings.Builder
		if err := (report.Report{View: tables}).Write(&out, "markdown"); err != nil {
			t.Fatal(err)
		}
		return "<!-- generated: " + subject + " -->\n" + out.String() + "<!-- end -->"
	})
	for _, c := range unlisted {
		t.Errorf("no block of VERIFY.md names the area of %s", c.ID)
	}
	if *update {
		if err := files.Write(path, []byte(fresh)); err != nil {
			t.Fatal(err)
		}
	} else if diff := cmp.Diff(old, fresh); diff != "" {
		t.Errorf("VERIFY.md is stale; run go test ./cmd/margincheck -update (-stored +now):\n%s", diff)
	}
}

// takeClaims moves the claims of these areas into a table.
func takeClaims(from *[]verify.Claim, areas []string) report.Table {
	table := report.Table{Columns: []string{"Claim", "Statement", "Sides", "Planted faults"}}
	*from = slices.DeleteFunc(*from, func(c verify.Claim) bool {
		if area, _, _ := strings.Cut(c.ID, "/"); !slices.Contains(areas, area) {
			return false
		}
		var faults []string
		for _, fault := range c.Faults {
			faults = append(faults, fault.Name)
		}
		if c.FullOnly {
			c.ID += " (" + view.Tier(c) + " tier)"
		}
		table.Add(report.Text(c.ID), report.Text(c.Statement+" ("+c.Source+")"),
			report.Text(c.Sides[0]+" / "+c.Sides[1]), report.Text(strings.Join(faults, "; ")))
		return true
	})
	return table
}

func convergenceTables(t *testing.T) []report.Table {
	p := model.Problem{Rule: model.Adatron{}, Policy: model.Inner{K: 1}, Eta: 1, Delta: 0.1, Q0: 1}
	study, err := verify.Converge(t.Context(), p, verify.Design{
		Dims: []int{100, 400, 1600},
		Sim:  sim.Options{Runs: 1000, Times: []float64{10}, Seed: 1, Kernel: "portable"},
	})
	if err != nil {
		t.Fatal(err)
	}
	return view.ConvergenceTables(study)
}
