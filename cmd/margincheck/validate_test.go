package main

import (
	"bytes"
	"encoding/json"
	"math"
	"strings"
	"testing"
)

type rankedRow struct {
	Policy, Family, Verdict string
	Rank                    int
	BestRank                int `json:"best_rank"`
	WorstRank               int `json:"worst_rank"`
	Value, Gap, Regret      float64
	QueryRate               float64 `json:"query_rate"`
}

type leagueJSON struct {
	Verdict        string
	Optimum, Lower float64
	BayesRate      float64                                  `json:"bayes_rate"`
	OptimumPath    []struct{ T, Cost, Queries, Hi float64 } `json:"optimum_path"`
	Rows           []rankedRow
	Policies       []struct {
		rankedRow
		Parameters   map[string]float64
		Growth       struct{ Coefficient float64 }
		RegretGrowth struct{ Coefficient float64 } `json:"regret_growth"`
		Tuning       []struct {
			Parameters map[string]float64
			Value      float64
		}
		Convergence []struct {
			Rows []struct {
				Quantity        string
				D               int
				Limit, Mean, SE float64
			}
		}
	}
}

func leagueOf(t *testing.T, flags string, policies ...string) (l leagueJSON) {
	t.Helper()
	args := strings.Fields("validate --format json " + flags)
	for _, policy := range policies {
		args = append(args, "--policy", policy)
	}
	var out, messages bytes.Buffer
	run(t.Context(), args, &out, &messages)
	if err := json.Unmarshal(out.Bytes(), &l); err != nil {
		t.Fatal(err, &messages)
	}
	return l
}

// With a tiny η the student stays at 60° from the teacher, and errs on ρ + (1 − 2ρ)/3 = 0.4 of the
// labels. So each cost is known, and at Δ = 0.45 the optimum buys where a mistake is likelier than that.
func TestTheNumbersOfALeagueAgainstClosedForms(t *testing.T) {
	const horizon, delta, flip, wrong = 2, 0.45, 0.2, 0.4
	l := leagueOf(t, "--eta 1e-9 --m0 0.5 --label-noise flip:0.2 --delta 0.45 --horizon 2 "+
		"--dims 40,80,160,320 --runs 100 --resolution 0.3", "none", "all", "expr:p; p = [0.25, 0.5]")
	near := func(what string, got, want float64) {
		t.Helper()
		if !(math.Abs(got-want) < 1e-5) {
			t.Errorf("%s is %.7g, want %.7g", what, got, want)
		}
	}
	// At the margin z a mistake has the chance ρ + (1 − 2ρ) Φ(−|z|/√3).
	const slices = 80_000
	var least, rate, threshold float64
	for i := range slices {
		z := 8 * (float64(i) + 0.5) / slices
		mass := 8.0 / slices * math.Sqrt(2/math.Pi) * math.Exp(-z*z/2)
		mistake := flip + (1-2*flip)*math.Erfc(z/math.Sqrt(6))/2
		least += horizon * mass * min(mistake, delta)
		if mistake > delta {
			rate, threshold = rate+mass, z
		}
	}
	near("the optimum", l.Optimum, least)
	near("the Bayes rate", l.BayesRate, flip)
	end := l.OptimumPath[len(l.OptimumPath)-1]
	near("the end of the optimum's path", end.Cost, least)
	if math.Abs(end.Hi-threshold) > 0.01 || math.Abs(l.Rows[0].QueryRate-rate) > 0.01 {
		t.Errorf("the optimum ends at %+v, want the threshold %g and the rate %g", end, threshold, rate)
	}
	if !(0.99*least < l.Lower && l.Lower <= least) {
		t.Errorf("the lower bound is %g, and the optimum %g", l.Lower, least)
	}
	costOf := func(p float64) float64 { return horizon * (p*delta + (1-p)*wrong) }
	for i, p := range []float64{0, 1, 0.25} {
		policy := l.Policies[i]
		near(policy.Policy+": the cost", policy.Value, costOf(p))
		near(policy.Policy+": the gap", policy.Gap, costOf(p)/least-1)
		near(policy.Policy+": the regret", policy.Regret, costOf(p)-horizon*flip)
		near(policy.Policy+": the query rate", policy.QueryRate, p)
		if policy.rankedRow != l.Rows[policy.Rank-1] {
			t.Errorf("%+v is not in its place among %+v", policy.rankedRow, l.Rows)
		}
		for _, row := range policy.Convergence[0].Rows {
			if row.Quantity == "cost" && math.Abs(row.Mean-costOf(p)) > 5*row.SE+1e-9 {
				t.Errorf("%s: the runs give %+v, want %g", policy.Policy, row, costOf(p))
			}
		}
	}
	near("the growth of the cost of none", l.Policies[0].Growth.Coefficient, wrong)
	near("the growth of its regret", l.Policies[0].RegretGrowth.Coefficient, wrong-flip)
	near("the p chosen", l.Policies[2].Parameters["p"], 0.25)
	near("the cost of the other p", l.Policies[2].Tuning[1].Value, costOf(0.5))
}

func TestTheVerdictIsTheLeaguesWhereverTheFailureStands(t *testing.T) {
	l := leagueOf(t, "--budget 0.3 --horizon 1 --dims 64,256 --runs 200 --resolution 0.3", "all", "random:0.2")
	if l.Verdict != "fail" || l.Policies[0].Verdict != "fail" || l.Policies[1].Verdict == "fail" {
		t.Errorf("the league's verdict is %s, with the rows %+v", l.Verdict, l.Rows)
	}
}

// Adatron's gain times c learns as Adatron does at the rate η·c.
func TestTheLearnerIsTunedWithThePolicy(t *testing.T) {
	const task = "--budget 1 --horizon 1 --dims 40,80 --runs 20 "
	byRate := leagueOf(t, task+"--eta 0.1..4", "all").Policies[0]
	byRule := leagueOf(t, task+"--eta 4 --rule expr:c*max(-h,0);c=0.01..2", "all").Policies[0]
	fixed := leagueOf(t, task+"--eta 2.8", "all").Policies[0]
	eta, c := byRate.Parameters["eta"], byRule.Parameters["rule_c"]
	if math.Abs(4*c-eta) > 0.01 || math.Abs(byRule.Value-byRate.Value) > 1e-6 || !(byRate.Value < fixed.Value) {
		t.Errorf("η = %g gives %g, c = %g gives %g, and η = 2.8 gives %g",
			eta, byRate.Value, c, byRule.Value, fixed.Value)
	}
}

// So early and so cheaply it is best to buy every label, and every family can do so.
func TestEqualRivalsShareARowAndEqualRowsTie(t *testing.T) {
	l := leagueOf(t, "--delta 0.01 --horizon 0.5 --dims 40,80 --runs 20", "all", "none")
	var families []string
	for _, row := range l.Rows {
		families = append(families, row.Family)
	}
	const every = "random, myopic, constant-inner, constant-band, scheduled-inner, scheduled-band"
	if got := strings.Join(families, "|"); got != "optimum||"+every+"|" {
		t.Errorf("the rows are %s", got)
	}
	all, none := l.Policies[0], l.Policies[1]
	if all.BestRank != 1 || all.WorstRank != 3 || none.BestRank != 4 || none.WorstRank != 4 {
		t.Errorf("the ranks are %+v and %+v", all.rankedRow, none.rankedRow)
	}
}

// Buying a fifth of the labels at random, or all of them for a fifth of the time, ends at the same error.
func TestDifferentRivalsWithOneValueKeepTheirRows(t *testing.T) {
	for _, row := range leagueOf(t, "--budget 0.2 --horizon 1 --dims 40,80 --runs 20", "none").Rows {
		if strings.HasPrefix(row.Family, "random") && (row.Family != "random" || row.BestRank == row.WorstRank) {
			t.Errorf("got %+v, want a row of its own that ties with scheduled-inner", row)
		}
	}
}
