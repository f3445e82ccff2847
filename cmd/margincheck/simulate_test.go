package main

import (
	"bytes"
	"encoding/json"
	"math"
	"os/exec"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
)

// simulatedRows returns the rows that simulate prints as JSON.
func simulatedRows(t *testing.T, flags string) []map[string]float64 {
	t.Helper()
	args := append([]string{"simulate", "--format", "json"}, strings.Fields(flags)...)
	var stderr bytes.Buffer
	command := exec.CommandContext(t.Context(), "margincheck", args...)
	command.Stderr = &stderr
	text, err := command.Output()
	var result struct{ Rows []map[string]float64 }
	if err != nil || json.Unmarshal(text, &result) != nil {
		t.Fatalf("simulate %s: %v: %s", flags, err, &stderr)
	}
	return result.Rows
}

func TestTheSummaryOfSimulateIsThatOfItsRuns(t *testing.T) {
	const runs = 30
	for _, setting := range []string{
		"--label-noise flip:0.1 --delta 0.3 --d 40 --times 1,3",
		"--label-noise flip:0.1 --delta 0.3 --d 40 --times 1,300 --policy inner:0.1 --m0 0.99 --eta 0.1 --engine event",
	} {
		summary, each := simulatedRows(t, setting+" --runs 30"), simulatedRows(t, setting+" --runs 30 --each-run")
		for i, row := range summary {
			for _, name := range []string{"m", "q", "error", "queries", "mistakes", "cost", "regret"} {
				var values []float64
				for run := range runs {
					values = append(values, each[2*run+i][name])
				}
				mean, sd := stat.MeanStdDev(values, nil)
				for suffix, want := range map[string]float64{"": mean, "_sd": sd, "_se": sd / math.Sqrt(runs)} {
					if got := row[name+suffix]; sd == 0 || !(math.Abs(got/want-1) < 1e-9) {
						t.Errorf("%s: %s at t = %g is %g, but the runs give %g",
							setting, name+suffix, row["t"], got, want)
					}
				}
			}
		}
	}
}

// Hebb's rule adds ηyx/√d whatever the student, so its moments are sums over independent steps.
func TestSimulatePrintsTheExactMomentsOfHebbsRule(t *testing.T) {
	const d, runs, eta, share, flip, delta = 20, 4000, 0.5, 0.6, 0.1, 0.3
	for _, row := range simulatedRows(t, "--rule hebb --policy random:0.6 --label-noise flip:0.1 --eta 0.5 "+
		"--delta 0.3 --d 20 --runs 4000 --times 1,4") {
		time, gain := row["t"], share*eta*(1-2*flip)*math.Sqrt(2/math.Pi)
		variance := time * (share*eta*eta - gain*gain) / d
		for name, want := range map[string]float64{
			"m": gain * time, "q": 1 + share*eta*eta*time + gain*gain*time*(time-1.0/d), "queries": share * time,
		} {
			if math.Abs(row[name]-want) > 4*row[name+"_se"] {
				t.Errorf("%s at t = %g is %g ± %g, want %g", name, time, row[name], row[name+"_se"], want)
			}
		}
		for name, want := range map[string]float64{"m": variance, "queries": time * share * (1 - share) / d} {
			if sd := row[name+"_sd"]; math.Abs(sd/math.Sqrt(want)-1) > 4/math.Sqrt(2*runs) {
				t.Errorf("the spread of %s at t = %g is %g, want %g", name, time, sd, math.Sqrt(want))
			}
		}
		cost := row["mistakes"] + delta*row["queries"]
		if math.Abs(row["cost"]-cost)+math.Abs(row["regret"]-(cost-flip*time)) > 1e-12 {
			t.Errorf("at t = %g the cost is %g and the regret %g, want %g less %g",
				time, row["cost"], row["regret"], cost, flip*time)
		}
	}
}
