package formula

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/expr-lang/expr"
	"pgregory.net/rapid"

	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/internal/policy/formula/interval"
	"github.com/margincheck/margincheck/internal/proptest"
	"github.com/margincheck/margincheck/model"
)

func TestMain(m *testing.M) { proptest.Main(m) }

// grammar draws the text of formulas.
type grammar struct {
	names []string
	forms []string // each takes two numbers
}

var (
	allNames = []string{"margin", "t", "q", "queries", "m", "error", "delta", "eta"}
	// finiteForms give no NaN, which expr's machine treats otherwise. Some leave
	// the brackets to precedence.
	finiteForms = []string{
		"%s + %s", "%s - %s", "%s * %s", "(%s) / (1.5 + abs(%s))", "-(%s) * (%s)", "min(%s, %s)", "max(%s, %s, 0.5)",
		"(%s)^2.0 - (%s)", "floor(%s) + ceil(%s)", "tanh(%s) * normcdf(%s)", "sqrt(abs(%s)) + sin(%s)",
	}
)

// wildForms use every operator and function, on any argument.
func wildForms() []string {
	forms := append([]string{"(%s) / (%s)", "(%s) ^ (%s)", "(%s) %% (%s)", "xlogy(%s, %s)"}, finiteForms...)
	for _, f := range functions {
		if f.arity == 1 {
			forms = append(forms, f.name+"(%s) + 0.1*(%s)")
		}
	}
	return forms
}

func pick[T any](t *rapid.T, from []T) T { return from[int(spread(t, 0, float64(len(from))))] }

func spread(t *rapid.T, lo, hi float64) float64 {
	return proptest.Uniform(lo, hi).Draw(t, "draw")
}

func (g grammar) number(t *rapid.T, depth int) string {
	switch choice := spread(t, 0, 1); {
	case depth == 0 && choice < 0.3:
		return fmt.Sprintf("%.2f", spread(t, 0, 3))
	case depth == 0:
		return pick(t, g.names)
	case choice < 0.15:
		return fmt.Sprintf("(%s ? %s : %s)", g.condition(t, depth-1), g.number(t, depth-1), g.number(t, 0))
	}
	return fmt.Sprintf(pick(t, g.forms), g.number(t, depth-1), g.number(t, depth/2))
}

func (g grammar) condition(t *rapid.T, depth int) string {
	if depth > 0 && spread(t, 0, 1) < 0.4 {
		return fmt.Sprintf(pick(t, []string{"%s and %s", "%s or %s", "not (%s) and (%s)"}),
			g.condition(t, depth-1), g.condition(t, depth-1))
	}
	comparisons := []string{" < ", " > ", " <= ", " >= ", " < ", " > ", " == ", " != "}
	return g.number(t, depth) + pick(t, comparisons) + g.number(t, 0)
}

func drawState(t *rapid.T) model.State {
	root, angle := math.Exp(spread(t, -1, 1)), spread(t, 0, math.Pi)
	return model.State{
		T: spread(t, 0, 4), Queries: spread(t, 0, 3),
		Norm2: root * root, Overlap: root * math.Cos(angle), Perp: root * math.Sin(angle),
	}
}

func TestClosuresAgreeWithExprsMachine(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := grammar{allNames, finiteForms}.number(t, 4)
		s, margin := drawState(t), spread(t, -3, 3)
		want, err := expr.Eval(text, map[string]any{
			"margin": margin, "t": s.T, "q": s.Norm2, "queries": s.Queries, "m": s.Overlap,
			"error": s.Angle() / math.Pi, "delta": testDelta, "eta": testEta,
			"tanh": math.Tanh, "sqrt": math.Sqrt, "sin": math.Sin,
			"normcdf": func(x float64) float64 { return math.Erfc(-x/math.Sqrt2) / 2 },
		})
		if got := mustCompile(t, text).root.eval(s, margin); err != nil || got != want {
			t.Fatalf("%s = %g, but the machine gives %v, %v", text, got, want, err)
		}
	})
}

func TestBoundsEncloseTheValues(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := grammar{[]string{"margin", "t", "margin", "q"}, wildForms()}.number(t, 3)
		p, s := mustCompile(t, text), drawState(t)
		lo, width := spread(t, -3, 3), math.Exp(spread(t, -8, 2))
		b := box{
			state: s, wide: marginVar | timeVar, margin: interval.New(lo, lo+width), time: interval.New(s.T, s.T+width),
		}
		bound := p.root.enclose(&b)
		for range 20 {
			s.T = spread(t, b.time.Lo, b.time.Hi)
			margin := spread(t, b.margin.Lo, b.margin.Hi)
			if value := p.root.eval(s, margin); !bound.Contains(value) {
				t.Fatalf("%s = %g at t = %g and margin = %g, outside %v", text, value, s.T, margin, bound)
			}
		}
	})
}

func TestSlopesEncloseTheDifferenceQuotients(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := grammar{[]string{"margin", "margin", "q"}, wildForms()}.number(t, 2)
		p, s, lo := mustCompile(t, text), drawState(t), spread(t, -3, 3)
		hi := lo + math.Exp(spread(t, -6, 1))
		_, slope := p.root.slope(&box{state: s, wide: marginVar, margin: interval.New(lo, hi)})
		a, b := p.root.eval(s, lo), p.root.eval(s, hi)
		quotient, rounding := (b-a)/(hi-lo), 1e-9*(1+math.Abs(a)+math.Abs(b))
		if !slope.NaN && !(slope.Lo-rounding <= quotient && quotient <= slope.Hi+rounding) {
			t.Fatalf("%s has the mean slope %g from %g to %g, outside %v", text, quotient, lo, hi, slope)
		}
	})
}

func TestAConditionIsConstantBetweenItsEdges(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := grammar{[]string{"margin", "abs(margin)", "t", "q"}, finiteForms}.condition(t, 2)
		p, s := mustCompile(t, text), drawState(t)
		if p.CheckEdges(s) != nil {
			t.Skip("the ODE refuses it")
		}
		edges := p.Edges(nil, s)
		const step = 0.01
		for _, sign := range []float64{1, -1} {
			for from := step / 3; from < 4; from += step {
				within := func(e float64) bool { return from <= math.Abs(e) && math.Abs(e) <= from+step }
				if p.Prob(s, sign*from) != p.Prob(s, sign*(from+step)) && !slices.ContainsFunc(edges, within) {
					t.Fatalf("%s turns just past %g, but its edges are %g", text, sign*from, edges)
				}
			}
		}
	})
}

func TestAConditionTurnsOnlyWithASwitch(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := grammar{[]string{"queries", "q", "m"}, finiteForms}.condition(t, 2)
		p, s := mustCompile(t, text), drawState(t)
		for range 300 { // Steps this short cross no floor twice.
			next := s
			next.Queries += 0.003
			if p.Prob(s, 0) != p.Prob(next, 0) && ode.SameSide(p.Switches(nil, s), p.Switches(nil, next)) {
				t.Fatalf("%s turns after %+v, and no switch does", text, s)
			}
			s = next
		}
	})
}

func TestNothingIsQueriedBeyondTheReach(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		g := grammar{[]string{"t", "q", "queries"}, finiteForms}
		text := fmt.Sprintf("abs(margin - (%s)) < (%s) and (%s)", g.number(t, 1), g.number(t, 2), g.condition(t, 1))
		if rapid.Bool().Draw(t, "plain threshold") {
			text = fmt.Sprintf("abs(margin) <= (%s) and (%s)", g.number(t, 2), g.condition(t, 1))
		}
		p, s := mustCompile(t, text), drawState(t)
		reach, until := p.Reach(s)
		if math.IsInf(reach, 1) {
			t.Fatalf("%s has no reach", text)
		}
		later := s
		for range 30 {
			later.T = spread(t, s.T, min(until, 100))
			if margin := pick(t, []float64{1, -1}) * (reach + math.Exp(spread(t, -12, 2))); p.Prob(later, margin) != 0 {
				t.Fatalf("%s queries %g at t = %g, beyond its reach %g until %g", text, margin, later.T, reach, until)
			}
		}
	})
}
