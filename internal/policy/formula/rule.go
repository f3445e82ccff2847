package formula

import (
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/model"
)

// CompileRule returns the rule whose gain is the formula in h. It is
// [model.Stateful] if the formula reads the state.
func CompileRule(text string, c Constants) (model.Rule, error) {
	f, err := gainSubject.compile(text, c)
	if err != nil {
		return nil, err
	}
	if f.root.reads&^marginVar != 0 {
		return &statefulRule{f.Expr}, nil
	}
	g := gain{f.Expr, model.State{Norm2: 1}}
	return &fixedRule{g, f.root.degree(), sync.OnceValues(g.allKinks)}, g.check()
}

// CheckAt returns an error if the rule is a formula whose gain is not finite at this state.
func CheckAt(rule model.Rule, s model.State) error {
	if r, ok := rule.(*statefulRule); ok {
		if err := (gain{r.Expr, s}).check(); err != nil {
			return fmt.Errorf("at t = %g and m = %g, %w", s.T, s.Overlap, err)
		}
	}
	return nil
}

// gain is a formula in h at one state.
type gain struct {
	formula *Expr
	state   model.State
}

func (g gain) Gain(h float64) float64 { return g.formula.root.eval(g.state, h) }
func (g gain) String() string         { return g.formula.String() }

// Kinks returns those that a margin can reach at this state.
func (g gain) Kinks() []float64 { return g.formula.Edges(nil, g.state) }

// allKinks returns those of a gain that reads no state, at any norm. It is
// worked out once, so it can afford a scan for steep stretches too. It also
// returns the size up to which it has found them all.
func (g gain) allKinks() (kinks []float64, complete float64) {
	const least, most = 1e-9, 1e6
	kinks, complete = g.formula.edgesBetween(nil, g.state, nearest, math.Sqrt(farthest))
	steep := numeric.SmoothPieces(numeric.SmoothPieces(nil, g.Gain, least, most), g.Gain, -least, -most)
	return append(kinks, slices.DeleteFunc(steep, func(h float64) bool {
		return slices.ContainsFunc(kinks, func(known float64) bool { return math.Abs(math.Abs(h/known)-1) < 1e-4 })
	})...), complete
}

// usual bounds the margins that a student of ordinary norm meets.
const usual = 64

// Loss returns ∫ g from h up to where the gain has died out or, if it never does, up to 0.
func (g gain) Loss(h float64) float64 { return g.loss(h, g.Kinks()) }

func (g gain) loss(h float64, kinks []float64) float64 {
	end := 0.0
	if math.Abs(g.Gain(usual))+math.Abs(g.Gain(2*usual)) < 1e-16 {
		end = usual
	}
	from, to := min(h, end), max(h, end)
	breaks := []float64{from, to}
	for _, kink := range append([]float64{0}, kinks...) {
		breaks = append(breaks, min(max(kink, from), to), min(max(-kink, from), to))
	}
	slices.Sort(breaks)
	area, err := numeric.Integral(g.Gain, 1e-12, slices.Compact(breaks)...)
	switch {
	case err != nil:
		return math.NaN()
	case h > end:
		return -area
	}
	return area
}

// check tries the gain at and between its kinks, which include the ends of each function's domain.
func (g gain) check() error {
	const far = 6 // Beyond, the terms of a steep gain may overflow where no margin goes.
	sizes := []float64{0, 1, far}
	for _, kink := range g.Kinks() {
		if math.Abs(kink) < far {
			sizes = append(sizes, math.Abs(kink))
		}
	}
	slices.Sort(sizes)
	for i := 1; i < len(sizes); i++ {
		for _, size := range [...]float64{sizes[i], (sizes[i-1] + sizes[i]) / 2, sizes[i-1]} {
			for _, h := range [...]float64{size, 0 - size} {
				if value := g.Gain(h); !numeric.Finite(value) {
					err := fail.Invalid("the gain is %g at h = %.6g, and must be a finite number", value, h)
					if cause := g.formula.Explain(g.state, h); cause != "" {
						return fmt.Errorf("%w: %s", err, cause)
					}
					return err
				}
			}
		}
	}
	return nil
}

// fixedRule is a formula that reads only h.
type fixedRule struct {
	gain   gain
	degree float64
	kinks  func() (_ []float64, complete float64)
}

func (r *fixedRule) Gain(h float64) float64 { return r.gain.formula.root.eval(model.State{}, h) }
func (r *fixedRule) Loss(h float64) float64 { return r.gain.loss(h, r.Kinks()) }
func (r *fixedRule) String() string         { return r.gain.String() }

func (r *fixedRule) Kinks() []float64 {
	kinks, _ := r.kinks()
	return slices.Clone(kinks)
}

func (r *fixedRule) CheckEdges(s model.State) error {
	_, complete := r.kinks()
	return incomplete(s, complete)
}

// GainDegree declares only the degrees that have exact methods.
func (r *fixedRule) GainDegree() float64 {
	if r.degree == 0 || r.degree == 1 {
		return r.degree
	}
	return math.NaN()
}

// statefulRule is a formula that reads more than h.
type statefulRule struct{ *Expr }

func (r *statefulRule) At(s model.State) model.Rule { return gain{r.Expr, s} }
func (*statefulRule) Gain(float64) float64          { return math.NaN() }
func (*statefulRule) Loss(float64) float64          { return math.NaN() }

// degree returns k if the form of the node shows that n(ch) = cᵏ n(h) for all c > 0, and otherwise NaN.
func (n *node) degree() float64 {
	if n.reads&marginVar == 0 {
		return 0
	}
	switch n.op {
	case nil:
		return 1
	case opAbs, opNeg:
		return n.args[0].degree()
	case opMul:
		return n.args[0].degree() + n.args[1].degree()
	case opDiv:
		return n.args[0].degree() - n.args[1].degree()
	case opAdd, opSub, opMin, opMax:
		return commonDegree(n.args[0], n.args[1])
	case opLess:
		return 0 * commonDegree(n.args[0], n.args[1])
	case opChoose:
		return n.args[0].degree() + commonDegree(n.args[1], n.args[2])
	}
	if slices.ContainsFunc(n.args, func(arg *node) bool { return arg.degree() != 0 }) {
		return math.NaN()
	}
	return 0
}

// commonDegree returns the degree of both nodes, or NaN. Zero has every degree.
func commonDegree(a, b *node) float64 {
	x, y := a.degree(), b.degree()
	switch {
	case a.reads == 0 && a.value == 0:
		return y
	case b.reads == 0 && b.value == 0 || x == y:
		return x
	}
	return math.NaN()
}
