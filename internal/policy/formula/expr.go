package formula

import (
	"math"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/policy/formula/interval"
	"github.com/margincheck/margincheck/model"
)

const (
	// Searches cover sizes and times from nearest to farthest.
	nearest, farthest = 1e-60, model.MaxNorm2
	// Edges looks this many standard deviations out. The mass beyond is 1e-38.
	edgeRange = 13
	// No quadrature could use more edges than this.
	maxEdges = 4000
	// A search gives up after splitting this many cells that its bounds cannot decide.
	marginCells, timeCells = 20000, 1000
)

// Expr is a compiled formula, which knows where it jumps. A policy, a gain and a rate are each made of one.
type Expr struct {
	text  string
	root  *node
	reads variables // with those of any rates
	signs []float64 // the signs of the margin that can differ

	// The stepwise nodes that change where the formula jumps, bends or levels off.
	inMargin []*node // those that read the margin
	inTime   []*node // the jumps that read only t
	inState  []*node // the rest
}

// findJumps collects the stepwise nodes of the formula, and those of the rates of its variables.
func (e *Expr) findJumps(rates []*node) {
	e.signs = []float64{1}
	seen := map[string]bool{}
	for _, n := range append([]*node{e.root}, rates...) {
		e.reads |= n.reads
		if !n.even() {
			e.signs = []float64{1, -1}
		}
		e.collect(n, seen)
	}
}

// even reports whether the margin is read only through abs(margin).
func (n *node) even() bool {
	odd := func(a *node) bool { return !a.even() }
	return n.key == sizeKey || n.key != "margin" && !slices.ContainsFunc(n.args, odd)
}

// anywhere returns the box of all inputs.
func anywhere() *box {
	return &box{wide: allVars, time: interval.New(0, farthest), margin: interval.New(-farthest, farthest)}
}

func (e *Expr) collect(n *node, seen map[string]bool) {
	for _, arg := range n.args {
		e.collect(arg, seen)
	}
	for _, step := range n.steps() {
		bendsAtZero := step != n && step.key == "(< margin 0)" // The ODE always splits there.
		if seen[step.key] || bendsAtZero || step.enclose(anywhere()).Single() {
			continue
		}
		seen[step.key] = true
		switch {
		case step.reads&marginVar != 0:
			e.inMargin = append(e.inMargin, step)
		case step.reads == timeVar && step == n:
			e.inTime = append(e.inTime, step)
		default:
			e.inState = append(e.inState, step)
		}
	}
}

// steps returns stepwise nodes that change where n's own operator is not smooth, or turns flat.
func (n *node) steps() []*node {
	crossings := func(x *node, levels ...float64) (steps []*node) {
		for _, level := range levels {
			steps = append(steps, less(x, constant(level)))
		}
		return steps
	}
	switch n.op {
	case nil:
		return nil
	case opLess, opFloor:
		return []*node{n}
	case opMin, opMax:
		return []*node{less(n.args[0], n.args[1])}
	case opMul, opDiv:
		var steps []*node
		for i, x := range n.args {
			// A pole; or a factor that turns a comparison for all margins at once.
			if n.op == opDiv && i == 1 || n.reads&^x.reads&marginVar != 0 {
				steps = append(steps, crossings(x, 0)...)
			}
		}
		return steps
	case opXlogy:
		return crossings(n.args[1], 0)
	case opTan:
		return crossings(apply(opCos, n.args[0]), 0)
	case opPow:
		if exponent := n.args[1]; exponent.reads == 0 && math.Abs(exponent.value) <= 2 {
			return crossings(n.args[0], 0)
		}
		return append(crossings(n.args[0], 0), crossings(n, 1e-16, 1e-3, 1e3, 1e16)...) // Steep, like exp.
	}
	return crossings(n.args[0], n.op.landmarks...)
}

// Blind reports whether the formula does without m and error.
func (e *Expr) Blind() bool { return e.reads&(overlapVar|errorVar) == 0 }

// ReadsStudent reports whether the formula reads q, m or error.
func (e *Expr) ReadsStudent() bool { return e.reads&(normVar|overlapVar|errorVar) != 0 }

func (e *Expr) String() string { return "expr:" + e.text }

// Explain names the term that makes the formula NaN here, or returns "".
func (e *Expr) Explain(s model.State, margin float64) string { return e.root.explain(s, margin) }

// Edges appends the margins at which a comparison turns, or a function bends or levels off.
func (e *Expr) Edges(dst []float64, s model.State) []float64 {
	root := math.Sqrt(s.Norm2)
	dst, _ = e.edgesBetween(dst, s, nearest*root, edgeRange*root)
	return dst
}

// CheckEdges returns an error unless Edges finds all of them at this state.
func (e *Expr) CheckEdges(s model.State) error {
	if !slices.ContainsFunc(e.inMargin, (*node).hardToSearch) {
		return nil
	}
	root := math.Sqrt(s.Norm2)
	_, complete := e.edgesBetween(nil, s, nearest*root, edgeRange*root)
	return incomplete(s, complete)
}

// incomplete returns an error if a search for edges ended at a size that margins reach at this state.
func incomplete(s model.State, complete float64) error {
	if !(complete < edgeRange*math.Sqrt(s.Norm2)) {
		return nil
	}
	return fail.NoAnswer("at t = %.3f the jumps of the formula cannot all be found for margins beyond %.3g: "+
		"either it has over %d, or the margin nearly cancels itself in a comparison; simulate can run it",
		s.T, complete, maxEdges)
}

// hardToSearch reports whether a stepwise node may turn very often, or have loose bounds.
// Bounds are exact if the margin occurs only once.
func (n *node) hardToSearch() bool {
	periodic := func(name string) bool { return strings.Contains(n.key, "("+name+" ") }
	return strings.Count(n.key, "margin") > 1 || slices.ContainsFunc([]string{"floor", "sin", "cos", "tan"}, periodic)
}

// edgesBetween also returns the size up to which it has found them all, or +Inf.
func (e *Expr) edgesBetween(dst []float64, s model.State, from, to float64) (_ []float64, complete float64) {
	find := bisection{box: box{state: s, wide: marginVar}, found: dst, limit: len(dst) + maxEdges}
	complete = math.Inf(1)
	for _, step := range e.inMargin {
		if threshold := step.threshold(); threshold != nil {
			find.found = append(find.found, threshold.eval(s, 0))
			continue
		}
		for _, sign := range e.signs {
			find.node, find.sign, find.cells = step, sign, marginCells
			complete = min(complete, find.run(from, to))
		}
	}
	return find.found, complete
}

// threshold returns x if n compares the margin, or its size, with an x that does not read it.
func (n *node) threshold() *node {
	for i, side := range n.args {
		if n.op == opLess && (side.key == sizeKey || side.key == "margin") && n.args[1-i].reads&marginVar == 0 {
			return n.args[1-i]
		}
	}
	return nil
}

// NextJump returns the first time after t at which a comparison in t alone turns.
func (e *Expr) NextJump(t float64) float64 { return e.jumpBefore(t, farthest) }

// jumpBefore returns the first jump in (t, end], or +Inf. If the search gives up, the
// time that it got to stands for a jump, so that the next search goes on from there.
func (e *Expr) jumpBefore(t, end float64) float64 {
	jump := math.Inf(1)
	for _, step := range e.inTime {
		find := bisection{node: step, box: box{wide: timeVar}, sign: 1, limit: 1, cells: timeCells}
		complete := find.run(max(math.Nextafter(t, end), nearest), min(jump, end))
		jump = slices.Min(append(find.found, jump, complete))
	}
	return jump
}

// Switches appends one number for each comparison or bend in the state.
func (e *Expr) Switches(dst []float64, s model.State) []float64 {
	for _, step := range e.inState {
		x := step.args[0].eval(s, 0)
		if step.op == opLess {
			dst = append(dst, x-step.args[1].eval(s, 0))
			continue
		}
		// A triangle wave, which is negative exactly where floor(x) is odd.
		distance := math.Abs(x - math.Round(x))
		if math.Mod(math.Floor(x), 2) != 0 {
			distance = -max(distance, math.SmallestNonzeroFloat64)
		}
		dst = append(dst, distance)
	}
	return dst
}

// Widths of a cell, as numbers of floats.
const (
	grain  = 1 << 4  // a few roundings, within which a search does not look for a band
	octave = 1 << 52 // from x to 2x
)

// bisection finds where a stepwise node changes along one variable. It halves the bit
// patterns of positive floats, so it is as quick at 1e-30 as at 1. It leaves a cell alone
// if its ends agree and interval arithmetic shows the node constant or monotone there.
type bisection struct {
	node  *node
	box   box     // its wide variable is the one searched
	sign  float64 // of that variable
	limit int     // on len(found)
	cells int     // the undecided cells that it may still split

	found    []float64 // the sizes at which a new value begins
	complete float64   // the size up to which found has every change
}

// run appends the changes between the sizes from and to, in increasing order. If it
// runs out of cells or reaches its limit, it returns the size that it got to, and otherwise +Inf.
func (s *bisection) run(from, to float64) (complete float64) {
	s.complete = math.Inf(1)
	s.bisect(from, to, s.at(from), s.at(to), false)
	return s.complete
}

func (s *bisection) at(size float64) float64 {
	state := s.box.state
	if s.box.wide == timeVar {
		state.T = size
	}
	return s.node.eval(state, s.sign*size)
}

func (s *bisection) narrowTo(from, to float64) *box {
	s.box.time = interval.New(from, to)
	s.box.margin = interval.New(min(s.sign*from, s.sign*to), max(s.sign*from, s.sign*to))
	return &s.box
}

// monotoneOn reports whether the bounds on its slope show that the node only rises or only falls.
func (s *bisection) monotoneOn(from, to float64) bool {
	x, slope := s.node.args[0].slope(s.narrowTo(from, to))
	if s.node.op == opLess {
		y, other := s.node.args[1].slope(&s.box)
		slope = interval.Sub(slope, other).OrNaN(y.NaN)
	}
	return !slope.NaN && !x.NaN && (slope.Lo >= 0 || slope.Hi <= 0)
}

// bisect searches one cell, on which the node may be known to be monotone.
func (s *bisection) bisect(from, to, atFrom, atTo float64, monotone bool) {
	if from >= to {
		return
	}
	if len(s.found) >= s.limit || s.cells <= 0 {
		s.complete = min(s.complete, from)
		return
	}
	floats := math.Float64bits(to) - math.Float64bits(from)
	switch agree := atFrom == atTo || math.IsNaN(atFrom) && math.IsNaN(atTo); {
	case !agree && floats == 1:
		s.found = append(s.found, to)
		return
	case !agree:
		monotone = monotone || floats < octave && s.monotoneOn(from, to)
	case monotone || floats <= grain || s.node.enclose(s.narrowTo(from, to)).Single() || s.monotoneOn(from, to):
		return
	default:
		s.cells--
	}
	middle := math.Float64frombits(math.Float64bits(from) + floats/2)
	atMiddle := s.at(middle)
	s.bisect(from, middle, atFrom, atMiddle, monotone)
	s.bisect(middle, to, atMiddle, atTo, monotone)
}
