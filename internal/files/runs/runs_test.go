package runs_test

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/margincheck/margincheck/internal/files/runs"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/verify"
)

func saved(t *testing.T, texts ...string) (paths []string) {
	for i, text := range texts {
		paths = append(paths, filepath.Join(t.TempDir(), fmt.Sprint(i, ".csv")))
		if err := os.WriteFile(paths[i], []byte(strings.ReplaceAll(text, "|", "\n")), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return paths
}

func describe(all []verify.Series) (text string) {
	for _, s := range all {
		text += fmt.Sprintf("%s(%g)", s.Name, s.T)
		for _, sample := range s.Samples {
			text += fmt.Sprintf(" %d:%d×%g", sample.D, sample.Runs.N(), sample.Runs.Mean())
		}
		text += ";"
	}
	return text
}

func TestEveryLayoutGivesTheSameSeries(t *testing.T) {
	const want = "q(0.3) 10:2×2 40:1×5;Q(0.3) 10:2×3 40:1×6;"
	for name, texts := range map[string][]string{
		"plain":          {"d,t,q,Q|10,0.3,1,2|10,0.3,3,4|40,0.3,5,6"},
		"from pandas":    {",run,d,t,q,Q|0,0,40.0,0.30000000000000004,5,6|1,0,10.0,0.3,1,2|2,1,10.0,0.3,3,4"},
		"with seeds":     {"D;T;seed;q;Q|10;0,3;7;1;2|10;0,3;8;3;4|40;0,3;7;5;6"},
		"two files":      {"d,run,t,q,Q|10,1,0.3,1,2|40,1,0.3,5,6", "d,run,t,q,Q|10,1,0.3,3,4"},
		"with no m":      {"d,t,m,q,Q|10,0.3,,1,2|10,0.3,,3,4|40,0.3,,5,6"},
		"with a remark":  {"d,t,note,q,Q|10,0.3,a,1,2|10,0.3,b,3,4|40,0.3,c,5,6"},
		"at other times": {"d,t,q,Q|10,0.3,1,2|10,0.3,3,4|40,0.3,5,6|40,0.4,nan,6"},
		"melted": {"d,t,variable,value|10,0.3,q,1|10,0.3,q,3|40,0.3,q,5|" +
			"10,0.3,Q,2|10,0.3,Q,4|40,0.3,Q,6|40,0.3,note,6"},
	} {
		all, _, err := runs.Read(saved(t, texts...), runs.Options{Ignore: []string{"note"}, Times: []float64{0.3}})
		if got := describe(all); err != nil || got != want {
			t.Errorf("%s: got %s and the error %v, want %s", name, got, err, want)
		}
	}
}

func TestBadRunsAreRefusedWithTheCause(t *testing.T) {
	for text, want := range map[string]string{
		"n,t,x|10,1,1|40,1,2":                            "no column named d",
		"d,t|10,1|40,1":                                  "no column of a quantity",
		"d,t,x,x|10,1,1,1|40,1,2,2":                      "two columns",
		"d,t,x|10,1,1|10,1,2":                            "all runs have d = 10",
		"d,t,x|10,1,1|40,2,2":                            "at d = 40, no run has \"x\" at t = 1",
		"d,t,x|10,1,1|10,1,2|10,2,3|40,1,4|40,2,5":       "at d = 10, run 2 lacks \"x\" at t = 2",
		"d,seed,t,x|10,5,1,1|10,6,1,2|10,6,2,3|40,5,1,4": "at d = 10, seed 5 lacks",
		"d,run,t,x|10,1,1,1|10,1,1,2|40,1,1,3":           "line 3, column 4 (\"x\"): run 1 at d = 10 already",
		"d,t,x|10,1,1|40,1,NaN":                          "line 3, column 3 (\"x\"): the value is NaN",
		"d,t,x,y|10,1,1,nan|40,1,2,nan":                  "the value is NaN",
		"d,t,x|10,1,1|40,1,inf":                          "line 3",
		"d,t,x|10.5,1,1|40,1,2":                          "whole number",
		"d,t,x|10,-1,1|40,-1,2":                          "negative",
		"d,t,x|10,1,0.7|10,1,0.7|40,1,2":                 "at d = 10, 1 of the 2 runs are copies",
		"d,t,x|10,1,0.7|10,1,0.8|40,1,0.8|40,1,0.7":      "d = 40 are copies of those at d = 10",
	} {
		_, _, err := runs.Read(saved(t, text), runs.Options{})
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", text, err, want)
		}
	}
}

func TestCopiesAreToldFromChanceTies(t *testing.T) {
	for name, c := range map[string]struct {
		value  func(r *rand.Rand) string
		ofGrid bool // so coarse that copies cannot be told from ties
	}{
		"continuous":   {func(r *rand.Rand) string { return fmt.Sprint(r.NormFloat64()) }, false},
		"eight digits": {func(r *rand.Rand) string { return fmt.Sprintf("%.8f", r.NormFloat64()) }, false},
		"three digits": {func(r *rand.Rand) string { return fmt.Sprintf("%.3f", r.NormFloat64()) }, true},
		"a count":      {func(r *rand.Rand) string { return fmt.Sprint(math.Round(9*r.NormFloat64()) / 300) }, true},
		"mostly still": {func(r *rand.Rand) string { return fmt.Sprint(max(r.NormFloat64(), 0)) }, false},
		"a cost": {func(r *rand.Rand) string {
			return fmt.Sprint((math.Round(5*r.NormFloat64()) + 0.1*math.Round(7*r.NormFloat64())) / 100)
		}, true},
	} {
		for seed := range uint64(12) {
			r, rows := rand.New(rand.NewPCG(seed, 0)), ""
			for range []int{20, 100, 600}[seed%3] {
				rows += "|100,1," + c.value(r) + "|400,1," + c.value(r)
			}
			if _, _, err := runs.Read(saved(t, "d,t,x"+rows), runs.Options{}); err != nil {
				t.Errorf("%s, seed %d: %v", name, seed, err)
			}
			if _, _, err := runs.Read(saved(t, "d,t,x"+rows+rows), runs.Options{}); err == nil && !c.ofGrid {
				t.Errorf("%s, seed %d: every run is there twice, and that was not noticed", name, seed)
			}
		}
	}
}

func TestLimitsAreMatchedByNameAndTime(t *testing.T) {
	for text, want := range map[string]string{
		"t,y,x|0.3,7,1|0.333333,8,2|0.34,9,3":            "",
		"t,variable,value|0.33333334,x,2|0.33333334,y,8": "",
		"t,x|0.33,1|0.34,3":                              "has no \"x\" at that time",
		"t,x|0.333333,2|0.333333,3":                      "two different values",
		"t,x|0.333333,nan":                               "NaN",
		"t,X|0.333333,2":                                 "none of the quantities",
	} {
		all := []verify.Series{{Name: "x", T: 1. / 3}, {Name: "z", T: 1. / 3}}
		_, err := runs.SetLimits(all, saved(t, text)[0], 1e-3, runs.Options{})
		switch {
		case want != "" && (err == nil || !strings.Contains(err.Error(), want)):
			t.Errorf("%s: got %v, want %q", text, err, want)
		case want == "" &&
			(err != nil || *all[0].Limit != verify.Prediction{Value: 2, Error: 2e-3} || all[1].Limit != nil):
			t.Errorf("%s: got %+v and the error %v", text, all[0].Limit, err)
		}
	}
}

func TestANoteOnTheLimitNamesItsFile(t *testing.T) {
	path := saved(t, "My limit|t,x|1,2|2,3")[0]
	notes, err := runs.SetLimits([]verify.Series{{Name: "x", T: 1}}, path, 0, runs.Options{})
	if err != nil || len(notes) != 1 || !strings.HasPrefix(notes[0], path+": ") {
		t.Errorf("got %q and the error %v", notes, err)
	}
}
