package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"
)

// printedStudy is the JSON of converge or judge.
type printedStudy struct {
	Verdict string
	Reached float64 `json:"resolution_reached"`
	Params  map[string]any
	Orders  map[string]map[string]any
	Rows    []map[string]any
}

func printed(t *testing.T, args ...string) []byte {
	t.Helper()
	var out, messages bytes.Buffer
	if status := run(t.Context(), args, &out, &messages); status != exitDone {
		t.Fatalf("%v: status %d: %s%s", args, status, &messages, &out)
	}
	return out.Bytes()
}

func studyOf(t *testing.T, args ...string) (s printedStudy) {
	t.Helper()
	if err := json.Unmarshal(printed(t, append(args, "--format", "json")...), &s); err != nil {
		t.Fatal(err)
	}
	return s
}

func scratchFile(t *testing.T, text string) string {
	path := filepath.Join(t.TempDir(), "table.csv")
	if err := os.WriteFile(path, []byte(text), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

func requireFields(t *testing.T, got map[string]any, want map[string]float64) {
	t.Helper()
	for name, value := range want {
		if x, ok := got[name].(float64); !ok || !(math.Abs(x-value) <= 1e-4*math.Abs(value)+1e-9) {
			t.Errorf("%s is %v, want %.9g, in %v", name, got[name], value, got)
		}
	}
}

// weightedLine fits y = a + b x, and returns each coefficient with its standard error.
func weightedLine(x, y, se []float64) (a, aError, b, bError float64) {
	var w []float64
	var s, sx, sxx float64
	for i := range x {
		w = append(w, 1/(se[i]*se[i]))
		s, sx, sxx = s+w[i], sx+w[i]*x[i], sxx+w[i]*x[i]*x[i]
	}
	a, b = stat.LinearRegression(x, y, w, false)
	return a, math.Sqrt(sxx / (s*sxx - sx*sx)), b, math.Sqrt(s / (s*sxx - sx*sx))
}

// throughThree returns the value at 0 of the parabola through three points, and its standard error.
func throughThree(x, y, se []float64) (value, err float64) {
	for i := range 3 {
		j, k := (i+1)%3, (i+2)%3
		weight := x[j] * x[k] / ((x[i] - x[j]) * (x[i] - x[k]))
		value, err = value+weight*y[i], math.Hypot(err, weight*se[i])
	}
	return value, err
}

func TestJudgePrintsWhatTextbookFormulasGive(t *testing.T) {
	const limit, fewest = 2.0, 300
	r, text := rand.New(rand.NewPCG(1, 2)), "d,t,x\n"
	var want []map[string]float64
	var inverse, root, logD, mean, se, logRMS, logRMSError []float64
	for k, n := range []int{900, 700, 500, 400, fewest} {
		d := 50 << (2 * k)
		var values, squares []float64
		for range n {
			x := limit + 3/float64(d) + r.ExpFloat64()/math.Sqrt(float64(d)) - 1/math.Sqrt(float64(d))
			values, squares = append(values, x), append(squares, (x-limit)*(x-limit))
			text += fmt.Sprintf("%d,1,%v\n", d, x)
		}
		m, sd := stat.MeanStdDev(values, nil)
		square, squareSD := stat.MeanStdDev(squares, nil)
		rootN := math.Sqrt(float64(n))
		want = append(want, map[string]float64{
			"d": float64(d), "t": 1, "runs": float64(n), "limit": limit,
			"mean": m, "se": sd / rootN, "bias": m - limit, "sd": sd, "rms": math.Sqrt(square),
		})
		inverse, root = append(inverse, 1/float64(d)), append(root, 1/math.Sqrt(float64(d)))
		mean, se, logD = append(mean, m), append(se, sd/rootN), append(logD, math.Log(float64(d)))
		logRMS, logRMSError = append(logRMS, math.Log(square)/2), append(logRMSError, squareSD/rootN/square/2)
	}
	runs, student := scratchFile(t, text), distuv.StudentsT{Sigma: 1, Nu: fewest - 1}

	s := studyOf(t, "judge", runs, "--limit", scratchFile(t, "t,x\n1,2\n"), "--limit-error", "0")
	for i, row := range want {
		requireFields(t, s.Rows[i], row)
	}
	a, aError, _, _ := weightedLine(inverse, mean, se)
	_, _, slope, slopeError := weightedLine(logD, logRMS, logRMSError)
	reached, half := (student.Quantile(1-1e-3/4)+3)*aError/limit, student.Quantile(0.975)*aError
	requireFields(t, s.Orders["x"], map[string]float64{
		"limit": limit, "extrapolated_se": aError, "resolution_reached": reached,
		"slope": slope, "low": slope - 1.96*slopeError, "high": slope + 1.96*slopeError,
	})
	requireInterval(t, s.Orders["x"], a, half)
	requireFields(t, map[string]any{"reached": s.Reached}, map[string]float64{"reached": reached})

	// With no limit, only the three largest dimensions count.
	s = studyOf(t, "judge", runs)
	a, aError = throughThree(root[2:], mean[2:], se[2:])
	other, _ := throughThree(inverse[2:], mean[2:], se[2:])
	half = student.Quantile(0.975)*aError + math.Abs(a-other) + math.Abs(a-mean[4])/10
	requireFields(t, s.Orders["x"], map[string]float64{
		"extrapolated_se": aError, "resolution_reached": half / mean[4],
		"slope": math.Log(want[4]["sd"]/want[3]["sd"]) / math.Log(4),
	})
	requireInterval(t, s.Orders["x"], a, half)
}

func requireInterval(t *testing.T, order map[string]any, centre, half float64) {
	t.Helper()
	offsets := map[string]any{}
	for _, name := range []string{"extrapolated", "extrapolated_low", "extrapolated_high"} {
		offsets[name] = order[name].(float64) - centre
	}
	requireFields(t, offsets,
		map[string]float64{"extrapolated": 0, "extrapolated_low": -half, "extrapolated_high": half})
}

// Hebb's rule with every label has a limit, a spread and a bias in closed form.
func TestConvergePrintsTheRunsOfSimulateBesideExactValues(t *testing.T) {
	problem := strings.Fields("--rule hebb --policy all --eta 0.5 --delta 0.3")
	size := strings.Fields("--times 1,3 --runs 200 --kernel portable")
	s := studyOf(t, append(append([]string{"converge", "--dims", "32,64,128,256"}, problem...), size...)...)
	args := append([]string{"judge"}, problem...)
	for _, d := range []string{"32", "64", "128", "256"} {
		simulate := append(append([]string{"simulate", "--each-run", "--format", "csv", "--d", d}, problem...), size...)
		args = append(args, scratchFile(t, string(printed(t, simulate...))))
	}
	judged := studyOf(t, args...)
	if len(s.Rows) != 2*6*4 || len(judged.Rows) != len(s.Rows) {
		t.Fatalf("converge has %d rows and judge %d, want 48", len(s.Rows), len(judged.Rows))
	}
	for i, row := range s.Rows {
		want := map[string]float64{}
		for _, name := range []string{"d", "t", "runs", "limit", "mean", "se", "bias", "sd", "rms", "predicted_sd"} {
			want[name] = judged.Rows[i][name].(float64)
		}
		d, time := want["d"], want["t"]
		switch m := 0.5 * time * math.Sqrt(2/math.Pi); row["quantity"] {
		case "m":
			want["limit"], want["predicted_sd"] = m, 0.5*math.Sqrt(time*(1-2/math.Pi)/d)
		case "q":
			want["limit"], want["predicted_bias"] = 1+m*m+0.25*time, -0.5*time/math.Pi/d
		case "cost":
			want["limit"] = 0.3 * time
		}
		requireFields(t, row, want)
	}
}

func TestTheParamsOfAStudyThatSizedItselfRepeatIt(t *testing.T) {
	for _, policy := range []string{"inner:1", "adaptive-b:1"} {
		args := []string{"converge", "--policy", policy, "--horizon", "1"}
		s := studyOf(t, args...)
		dims := strings.ReplaceAll(strings.Trim(fmt.Sprint(s.Params["dims"]), "[]"), " ", ",")
		again := studyOf(t, append(args, "--dims", dims, "--runs", fmt.Sprint(s.Params["runs"]))...)
		if fmt.Sprint(s.Rows) != fmt.Sprint(again.Rows) || !(s.Reached <= 0.01) {
			t.Errorf("%s reached %g with the params %v, which give other rows", policy, s.Reached, s.Params)
		}
	}
}
