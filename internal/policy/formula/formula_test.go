package formula

import (
	"errors"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/margincheck/margincheck/internal/num/search"
	"github.com/margincheck/margincheck/model"
)

const testDelta, testEta = 0.2, 1.5

var testConstants = Constants{Delta: testDelta, Eta: testEta, Horizon: 8}

// someState has the error 1/3.
var someState = model.State{T: 4, Norm2: 4, Queries: 3, Overlap: 1, Perp: math.Sqrt(3)}

func mustCompile(t interface{ Fatalf(string, ...any) }, text string) *Policy {
	p, err := Compile(text, testConstants)
	if err != nil {
		t.Fatalf("%s: %v", text, err)
	}
	return p
}

func TestValues(t *testing.T) {
	for text, want := range map[string]float64{
		"t + 10*margin + 100*q + 1000*queries + 10000*m": 13399, "error": 1. / 3, "delta*eta": 0.3,
		"-2^2": -4, "2**3**2": 512, "7/2": 3.5, "-1 % 3": 2, "1/(t-4)": math.Inf(1), "1/-(t-4)": math.Inf(1),
		"1 < t < 5": 1, "1 < t < 3": 0, "t == 4 && !(t != 4)": 1, "0.5*(t >= 4)": 0.5, "true": 1,
		"t < 1 ? 0.1 : t < 5 ? 0.2 : 0.3": 0.2, "sign(margin) + ceil(margin)": -1, "min(t, q, m)": 1,
		"normcdf(norminv(delta))": 0.2, "normpdf(0)*sqrt(2*pi)": 1, "log2(8) + log10(100) + log1p(0)": 5,
		"0 < 2 == 2": 1, "(0 < 2) == 2": 0, "2 == 2 < 3": 1, "3 == 3 == 3": 1,
		"1 < t < (5) != 1": 1, "t == 4 > 1": 1, "t != 3 != 1": 1,
		"t < 1 == false": 1, "(t < 5) == (q < 5)": 1, "(1 < t < 5) == 1": 1,
		"t < 5 == q + 1 < 6": 1, "t/T": 0.5, "t/2 + h; h = 1": 3,
		"a + b; a = b*b; b = t/k; k = 2": 6, "near ? d : 0; near = abs(margin) < 1; d = 2e-1": 0.2,
		"sigmoid(-1e4) + softplus(-1e4) + xlogy(0, 0)": 0, "sigmoid(1e4) + softplus(1e4)": 10001, "1 + 4e-16": 1,
		"k*t + a; k = 1/8; a = -pi;": 0.5 - math.Pi, " κ ; κ=2": 2,
		"sqrt(margin) < 1": math.NaN(), "not (log(margin) < 1)": math.NaN(), "margin > 0 and sqrt(margin) < 1": 0,
	} {
		got := mustCompile(t, text).Prob(someState, -0.5)
		if !cmp.Equal(got, want, cmpopts.EquateApprox(1e-14, 0), cmpopts.EquateNaNs()) {
			t.Errorf("%s = %g, want %g", text, got, want)
		}
	}
}

// The values are from the Python module math, and from statistics.NormalDist.
func TestEachFunction(t *testing.T) {
	for text, want := range map[string]float64{
		"abs(-x)":          0.3,
		"sign(-x)":         -1.0,
		"floor(-x)":        -1.0,
		"ceil(x)":          1.0,
		"sqrt(x)":          0.547722557505166,
		"pow(x, 3)":        0.027,
		"exp(x)":           1.349858807576,
		"log(x)":           -1.20397280432594,
		"log1p(x)":         0.262364264467491,
		"log2(x)":          -1.73696559416621,
		"log10(x)":         -0.522878745280338,
		"sin(x)":           0.29552020666134,
		"cos(x)":           0.955336489125606,
		"tan(x)":           0.309336249609623,
		"asin(x)":          0.304692654015398,
		"acos(x)":          1.2661036727795,
		"atan(x)":          0.291456794477867,
		"tanh(x)":          0.291312612451591,
		"erf(x)":           0.328626759459127,
		"erfc(x)":          0.671373240540873,
		"normpdf(x)":       0.381387815460524,
		"normcdf(x)":       0.617911422188953,
		"norminv(x)":       -0.524400512708041,
		"sigmoid(x)":       0.574442516811659,
		"softplus(x)":      0.854355244468527,
		"softplus(-x)":     0.554355244468527,
		"xlogy(2, x)":      -2.40794560865187,
		"max(0.1, x, 0.2)": 0.3,
		"min(1, x, 2)":     0.3,
		"1 % x":            0.1,
	} {
		if got := mustCompile(t, text+"; x = margin").Prob(someState, 0.3); math.Abs(got/want-1) > 1e-14 {
			t.Errorf("%s = %.15g at x = 0.3, want %.15g", text, got, want)
		}
	}
}

func TestANaNIsTracedToItsTerm(t *testing.T) {
	for text, want := range map[string]string{
		"0.5 - p*log(p); p = sigmoid(1e4*margin)":      "because p * log(p) is NaN, from 0 and -Inf:",
		"t < 1 ? log(-t) : (sqrt(margin) < 1 ? 1 : 0)": "because sqrt(margin) is NaN, from -1:",
		"1/(1 + t % (t - 4))":                          "because t % (t - 4) is NaN:",
		"t/k; k = 2":                                   "margin = -1: a probability",
	} {
		p := mustCompile(t, text)
		if err := model.NewProbError(p, someState, -1, p.Prob(someState, -1)); !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, want %q", text, err, want)
		}
	}
}

func TestErrorsNameTheColumnAndTheCause(t *testing.T) {
	for text, want := range map[string][2]string{
		"":                                    {"empty", ""},
		"abs(margin) < * 2":                   {"column 15 ", "unexpected"},
		"abs(margin":                          {"column 11 ", "missing"},
		"κ + κκ; κ = 1":                       {"column 5 ", "unknown name κκ"},
		"Abs(margin) < 1":                     {"column 1 ", "unknown function Abs"},
		"|margin| < 1":                        {"column 1 ", "abs(x)"},
		"np.abs(margin) < 1":                  {"column 1 ", "write abs for np.abs"},
		"1.5*math.exp(-t)":                    {"column 5 ", "write exp for math.exp"},
		"scipy.stats.norm.cdf(t)":             {"column 1 ", "write normcdf for"},
		"1 if t < 1 else 0":                   {"column 3 ", "c ? a : b"},
		"abs(margin) ≤ 1":                     {"column 13 ", "write <= for ≤"},
		"abs(ω) < 1":                          {"column 5 ", "write margin for ω"},
		"maximum(t, 1)":                       {"column 1 ", "max(a, b)"},
		"t = 1":                               {"column 2 ", "write == to compare"},
		"t² < 1":                              {"column 2 ", "x^2"},
		"t // 2 < 1":                          {"column 3 ", "floor"},
		"not abs(margin) < 1":                 {"column 1 ", "not (a < b)"},
		"t < 1 and 0.5":                       {"column 7 ", "multiply"},
		"t ? 1 : 0":                           {"column 1 ", "needs a condition"},
		"t < 1 ?: 0":                          {"column 3 ", "a : b"},
		"min(t)":                              {"column 1 ", "two or more"},
		"t in 1..2":                           {"column 7 ", "no operator"},
		`"1"`:                                 {"column 1 ", "only numbers"},
		"k; k = 1; k = 2":                     {"column 11 ", "twice"},
		"1; k = 1":                            {"column 4 ", "does not use k"},
		"t/T; T = 2":                          {"column 6 ", "built in"},
		"t; t = 1":                            {"column 4 ", "built in"},
		"k; k = [1, 2*t]":                     {"column 14 ", "cannot depend on t"},
		"a; a = 2*b; b = c + t; c = 1 - a":    {"column 32 ", "a → b → c → a"},
		"a; a = t + x":                        {"column 12 ", "unknown name x"},
		"1; a = 2*t":                          {"column 4 ", "does not use a"},
		"s; ds/dt = 1":                        {"column 4 ", "s has no start"},
		"s; s(0) = 1":                         {"column 4 ", "s has no rate"},
		"s; s(0) = 1; s = 2; ds/dt = 1":       {"column 14 ", "twice"},
		"s; s(0) = 1; ds/dt = 2; ds/dt = 1":   {"column 25 ", "twice"},
		"s; s(0) = q; ds/dt = 1":              {"column 4 ", "only parameters and constants"},
		"s; s(0) = 1/0; ds/dt = 1":            {"s starts at +Inf", ""},
		"s; s(0) = 0.1..1; ds/dt = 1":         {"column 10 ", "only a parameter takes a range"},
		"s; s(0) = 1; s' = 1":                 {"column 14 ", "ds/dt"},
		"q; q(0) = 1; dq/dt = 1":              {"column 4 ", "built in"},
		"s; s(0) = 1; ds/dt = d; d = 2":       {"column 25 ", "built in"},
		"s*w; w = wrong; s(0) = 1; ds/dt = w": {"column 10 ", "only the rate of a variable can read wrong"},
		"s(t); s(0) = 1; ds/dt = 1":           {"column 1 ", "write s for its present value"},
		"a(1 - t); a = 2":                     {"column 1 ", "a*(x) for a product"},
		"p = sigmoid(margin); 4*p*(1 - p)":    {"column 22 ", "must come first"},
		"k; k = 1/0":                          {"column 4 ", "finite"},
		"k; k = []":                           {"column 4 ", "at least one"},
		"k; k":                                {"column 4 ", "k = 0.5"},
		"k; k = 0.1..1e2":                     {"column 4 ", "a range of values"},
		"k; k = 2..1":                         {"column 9 ", "LO < HI"},
		"k; k = 1...2":                        {"column 9 ", "LO..HI"},
		"k; k = 1..":                          {"column 9 ", "LO..HI"},
		"k; k = 1..t":                         {"column 11 ", "cannot depend on t"},
		"k; k = np.linspace(0, 1, 3)":         {"column 8 ", "write linspace for"},
		"k; k = [1, 2]":                       {"column 4 ", "grid of 2 values"},
		"k; k = geomspace(0, 1, 5)":           {"column 8 ", "above 0"},
		"k; k = linspace(0, 1, 1e9)":          {"column 8 ", "2 to 1000"},
		strings.Repeat("1+", 1000) + "1":      {"2001 characters", "2000"},
		strings.Repeat("-", 101) + "t":        {"nested", "100"},
		"t" + strings.Repeat("%q", 60):        {"operations", "1000"},
		strings.Repeat("(", 1999) + "t":       {"column 2001 ", "missing"},
		strings.Repeat("(", 30) + "t" + strings.Repeat("==q)", 30): {"operations", "1000"},
	} {
		_, err := Compile(text, testConstants)
		if !errors.Is(err, model.ErrInvalid) || !strings.Contains(err.Error(), want[0]) ||
			!strings.Contains(err.Error(), want[1]) {
			t.Errorf("%.40q: got %v, want bad input with %q", text, err, want)
		}
	}
}

func TestParseFindsTheParameters(t *testing.T) {
	got, err := Parse("k/t^a + c*r; k = geomspace(0.1, 1, 3); a = [1, 0.5, 1]; c = 1/4; r = 1e-2 .. 10^2")
	want := []search.Parameter{
		{Name: "k", Values: []float64{0.1, 0.3162, 1}}, {Name: "a", Values: []float64{0.5, 1}},
		{Name: "c", Values: []float64{0.25}}, search.Between("r", 0.01, 100),
	}
	if diff := cmp.Diff(want, got.Parameters); diff != "" {
		t.Error(err, diff)
	}
	if got, _ := Parse(" k; k=1/2"); got.With([]float64{0.5}) != " k; k=1/2" {
		t.Errorf("a formula with no choice became %v", got)
	}
	if _, err := Parse("a*b; a = linspace(0, 1, 40); b = linspace(0, 1, 40)"); !errors.Is(err, model.ErrInvalid) {
		t.Errorf("1600 combinations: got %v", err)
	}
}

func TestBind(t *testing.T) {
	for text, want := range map[string]string{
		"abs(margin) < k_0":                    "abs(margin) < k_0; k_0 = 2",
		"k_0/t^a; k_0 = 1..3; a = 1":           "k_0/t^a; a = 1; k_0 = 2",
		"K_0/t; K_0 = 1":                       "",
		"s; s(0) = k_0; ds/dt = k_0 ; k_0 = 1": "s; s(0) = k_0; ds/dt = k_0 ; k_0 = 2",
		"k_0; k_0(0) = 1; dk_0/dt = 1":         "",
		"kk_0 + k_0(t)":                        "",
	} {
		if got, ok := Bind(text, "k_0", "2"); ok != (want != "") || ok && got != want {
			t.Errorf("%s became %q, want %q", text, got, want)
		}
	}
	for _, name := range []string{"t", "and", "e3", "d", "dt", "ds", "s"} {
		if got, ok := Bind("t < 1e3 and t > s; s(0) = 1; ds/dt = d", name, "2"); ok {
			t.Errorf("%s is no parameter, but gave %s", name, got)
		}
	}
}

func TestLowering(t *testing.T) {
	for text, want := range map[string]model.Policy{
		"abs(margin) < 1":                       model.Inner{K: 1},
		"5*delta > abs(margin)":                 model.Inner{K: 1},
		"abs(margin) <= 1":                      model.Inner{K: math.Nextafter(1, 2)},
		"0.5 < abs(margin) < k; k = 2":          model.Band{Lo: 0.5, Hi: 2},
		"abs(margin) < 2 and abs(margin) >= 1":  model.Band{Lo: math.Nextafter(1, 0), Hi: 2},
		"abs(margin) < 9/t":                     model.KOverT{K: 9},
		"t*abs(margin) < 9":                     model.KOverT{K: 9},
		"delta":                                 model.Random{P: testDelta},
		"1":                                     model.All{},
		"false":                                 model.None{},
		"2":                                     nil, // It must fail as a formula does, with t and the margin.
		"margin < 1":                            nil,
		"abs(margin) > 1":                       nil,
		"abs(margin) < -1":                      nil,
		"abs(margin) < 9/q":                     nil,
		"abs(margin) < 1 or abs(margin) > 2":    nil,
		"abs(margin) > 1 ? abs(margin) < 2 : 1": nil,
		"0 <= abs(margin) < 1":                  nil,
	} {
		p := mustCompile(t, text)
		if want == nil {
			want = p
		}
		if got := p.Lowered(); got != want {
			t.Errorf("%s became %v, want %v", text, got, want)
		}
	}
}

func TestEdgesOfNarrowBands(t *testing.T) {
	for text, want := range map[string][]float64{
		"(margin - 1)^2 < 1e-20":                         {1 - 1e-10, 1 + 1e-10},
		"abs(margin + 2) < 1e-9":                         {2 - 1e-9, 2 + 1e-9},
		"(margin*t)^2 < 1e-60":                           {2.5e-31},
		"(margin - 1)*(margin - 1.000001) < 0":           {1, 1.000001},
		"margin*margin - 2*margin + 1 < 1e-4":            {0.99, 1.01},
		"max(0, 1 - 1e6*abs(abs(margin) - 3))":           {3 - 1e-6, 3, 3 + 1e-6},
		"abs(margin - 2) + 1e9*(margin - margin) < 1e-6": {2 - 1e-6, 2 + 1e-6},
		"normcdf(margin - 3)*(1 - normcdf(margin - 3)) > normcdf(0.01)*(1 - normcdf(0.01))": {2.99, 3.01},
		"abs(margin) < 3 and floor(margin) % 2 == 0":                                        {1, 2, 3},
	} {
		edges := mustCompile(t, text).Edges(nil, someState)
		for _, x := range want {
			if !slices.ContainsFunc(edges, func(e float64) bool { return math.Abs(math.Abs(e)/x-1) < 1e-12 }) {
				t.Errorf("%s: %g is not among %g", text, x, edges)
			}
		}
	}
}

func TestEdgesThatCannotAllBeFoundAreRefused(t *testing.T) {
	const loose = "abs(X - 3) + 1e9*queries*(atan(X) - atan(X)) < 1e-4"
	early := someState
	early.Queries = 0
	for _, p := range []model.Problem{
		{Policy: mustCompile(t, strings.ReplaceAll(loose, "X", "margin"))},
		{Policy: mustCompile(t, "sin(1e4*queries*margin) > 0.999")},
		{Rule: mustCompileRule(t, strings.ReplaceAll(loose, "X", "h"))},
	} {
		before, after := p.CheckEdges(early), p.CheckEdges(someState)
		if before != nil || !errors.Is(after, model.ErrNoAnswer) {
			t.Errorf("%v%v: got %v before the first query, and %v later", p.Policy, p.Rule, before, after)
		}
	}
	fixed := model.Problem{Rule: mustCompileRule(t, "abs(h - 3) + 1e9*(atan(h) - atan(h)) < 1e-4")}
	if err := fixed.CheckEdges(someState); !errors.Is(err, model.ErrNoAnswer) {
		t.Errorf("%v: got %v", fixed.Rule, err)
	}
}

func TestNoWindowIsPassedOverWhereTheBoundsAreLoose(t *testing.T) {
	p, now := mustCompile(t, "abs(t - 3) + 1000*(atan(t) - atan(t)) < 1e-5"), 0.0
	for now < 3-2e-5 {
		now = p.NextJump(now)
	}
	for ; now < 3 && p.Prob(model.State{T: now}, 0) == 0; now = p.NextJump(now) {
	}
	if math.Abs(now-(3-1e-5)) > 1e-14 {
		t.Errorf("the window opens at %.17g", now)
	}
}

func TestNextJump(t *testing.T) {
	for text, want := range map[string][]float64{
		"abs(margin) < 3/(1+t)":      {math.Inf(1)},
		"t > 0":                      {math.Inf(1)},
		"t < 2 or 1e9 < t < 1e9 + 1": {2, 1e9, 1e9 + 1, math.Inf(1)},
		"t % 2 < 0.5":                {0.5, 2, 2.5, 4},
		"(t - 5)^2 < 1e-12":          {5 - 1e-6, 5 + 1e-6, math.Inf(1)},
	} {
		p, now := mustCompile(t, text), 0.0
		var got []float64
		for range want {
			now = p.NextJump(now)
			got = append(got, now)
		}
		if !cmp.Equal(got, want, cmpopts.EquateApprox(1e-15, 0)) {
			t.Errorf("%s jumps at %g, want %g", text, got, want)
		}
	}
}

func TestReachIsTight(t *testing.T) {
	inf := math.Inf(1)
	for text, want := range map[string][2]float64{
		"abs(margin) < 3/(1+t)":           {0.6, 8},
		"-2 < margin < 1":                 {2, inf},
		"t < 5 ? margin^2 < q : 1":        {2, 5},
		"queries < 2 and abs(margin) < 1": {0, inf},
		"0.5*(abs(margin) < 1e-20)":       {1e-20, inf},
		"1/(1 + abs(margin))":             {inf, inf},
	} {
		reach, until := mustCompile(t, text).Reach(someState)
		if reach < want[0] || reach > 1.07*want[0] || until != want[1] {
			t.Errorf("%s reaches %g until %g, want %g", text, reach, until, want)
		}
	}
}

func TestBlind(t *testing.T) {
	for text, want := range map[string]bool{
		"t + margin + q + queries": true, "m > 0": false, "t < 1 or error > 0.1": false,
	} {
		if got := mustCompile(t, text).Blind(); got != want {
			t.Errorf("%s: Blind is %t", text, got)
		}
	}
}

func FuzzCompile(f *testing.F) {
	for _, seed := range []string{
		"abs(margin) < k/(1+t); k = 3", "queries < 2 and not (m > 0) ? normcdf(-margin) : t % 2 == 0",
		"a^b; a = linspace(0, 1, 3); b = [1, 2]",
		"abs(margin) < s; s(0) = a; ds/dt = wrong - p; p = sigmoid(s); a = 1..2",
		"let x = 1; x", "if t < 1 { 1 } else { 0 }", "\xff|", "sum(1..3, #)",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		template, err := Parse(text)
		if err != nil {
			if !errors.Is(err, model.ErrInvalid) || strings.Contains(err.Error(), "\n") {
				t.Fatalf("got %q, want one line of bad input", err)
			}
			return
		}
		var first []float64
		for _, p := range template.Parameters {
			first = append(first, p.Values[0])
		}
		text = template.With(first)
		if len(text) > maxLength { // Written out, the values can be longer than their grids.
			return
		}
		p, err := Compile(text, testConstants)
		if err != nil && strings.Contains(err.Error(), "must start within") {
			return
		} else if err != nil {
			t.Fatal(err)
		}
		someState := someState
		someState.Memory = model.StartMemory(p)
		p.Rates(someState, 1, true, false)
		p.Edges(nil, someState)
		p.Switches(nil, someState)
		if jump := p.NextJump(someState.T); !(jump > someState.T) {
			t.Fatalf("NextJump went back to %g", jump)
		}
		if reach, _ := p.Reach(someState); reach < 1e20 && p.Prob(someState, -2*reach-1) != 0 {
			t.Fatalf("it queries beyond its reach %g", reach)
		}
	})
}
