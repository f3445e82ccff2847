package view

import (
	"bytes"
	"encoding/json"
	"math"
	"slices"
	"testing"

	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/study/laws"
	"github.com/margincheck/margincheck/model"
)

// Half of the runs lie at 3 + 2/d + 1/√d, and half at 3 + 2/d − 1/√d.
func TestLawsPrintsTheStatisticsOfItsRuns(t *testing.T) {
	const runs = 400
	row := laws.Row{Late: 3.11, Window: 3}
	row.Name, row.Value, row.Until, row.Estimate = "t_error", 3.1, math.Inf(1), laws.Level(model.Error, -1)
	var study laws.Study
	for _, d := range []float64{50, 200, 800, 3200} {
		pair := []float64{3 + 2/d + 1/math.Sqrt(d), 3 + 2/d - 1/math.Sqrt(d)}
		row.ByDim = append(row.ByDim, stats.Of(slices.Repeat(pair, runs/2)))
		study.Ensembles = append(study.Ensembles, laws.Ensemble{Size: laws.Size{D: int(d), Runs: runs}})
	}
	study.Rows = []laws.Row{row}
	var out bytes.Buffer
	if err := study.Judge(); err != nil {
		t.Fatal(err)
	}
	if err := Laws(Problem{}, study).Write(&out, "json"); err != nil {
		t.Fatal(err)
	}
	var got struct {
		Agreement string
		Rows      []struct {
			Value, ODE, SGD float64
			Window          float64 `json:"ode_window"`
			Verdict         string
		}
		Concentration []struct{ D, Mean, SE, SD, RMS float64 }
	}
	if err := json.Unmarshal(out.Bytes(), &got); err != nil || len(got.Rows) != 1 || len(got.Concentration) != 4 {
		t.Fatalf("%v: %s", err, &out)
	}
	r := got.Rows[0]
	pairs := [][2]float64{{r.Value, 3.1}, {r.ODE, 3.11}, {r.Window, 3}, {r.SGD, 3}}
	for _, c := range got.Concentration {
		sd := math.Sqrt(runs / (runs - 1.0) / c.D)
		pairs = append(pairs, [][2]float64{
			{c.Mean, 3 + 2/c.D}, {c.SD, sd}, {c.SE, sd / math.Sqrt(runs)}, {c.RMS, math.Sqrt(4/(c.D*c.D) + 1/c.D)},
		}...)
	}
	for i, pair := range pairs {
		if !(math.Abs(pair[0]-pair[1]) < 1e-9) {
			t.Errorf("number %d is %g, want %g", i, pair[0], pair[1])
		}
	}
	if got.Agreement != "agree" || r.Verdict != "pass" {
		t.Errorf("the agreement is %q, and the verdict %q", got.Agreement, r.Verdict)
	}
}
