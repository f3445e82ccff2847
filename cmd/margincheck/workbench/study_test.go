package workbench_test

import (
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/cmd/margincheck/workbench"
	"github.com/margincheck/margincheck/verify"
)

func TestAStudyIsPrintedAndPlotted(t *testing.T) {
	r, series := rand.New(rand.NewPCG(1, 1)), verify.Series{Name: "velocity", T: 3, Limit: &verify.Prediction{Value: 2}}
	for _, d := range []int{64, 1024} {
		for range 100 + 10000/d {
			series.Add(d, 2+r.NormFloat64()/math.Sqrt(float64(d))/10)
		}
	}
	study, err := verify.Judge([]verify.Series{series}, 0, 0)
	if err != nil {
		t.Fatal(err)
	}
	var table strings.Builder
	err = workbench.WriteStudy(&table, study, "table")
	if text := table.String(); err != nil || !strings.Contains(text, "velocity") ||
		!strings.Contains(text, "Verdict: pass") {
		t.Errorf("got the error %v and\n%s", err, text)
	}
	path := filepath.Join(t.TempDir(), "study.svg")
	err = workbench.PlotStudy(path, study)
	if figure, _ := os.ReadFile(path); err != nil || !strings.Contains(string(figure), "dimension") {
		t.Errorf("no figure with the command's labels: %v", err)
	}
	if workbench.WriteStudy(&table, verify.Study{}, "table") == nil ||
		workbench.WriteStudy(&table, study, "xml") == nil {
		t.Error("an empty study, or an unknown format, gave no error")
	}
}
