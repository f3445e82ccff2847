package boundary

import (
	"context"
	"fmt"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
)

// Method is a way to choose a boundary.
type Method string

// The methods.
const (
	ST   Method = "st"   // [SingleThreshold]
	GMT  Method = "gmt"  // [Greedy]
	MIST Method = "mist" // [Isotonic]
	Mono Method = "mono" // [Monotone]
	DP   Method = "dp"   // [EqualWeight] on equal cells, and otherwise [General]
)

// Methods returns every method.
func Methods() []Method { return []Method{ST, GMT, MIST, Mono, DP} }

// The limits on a grid.
const (
	maxLevels = 1000
	maxBins   = 100_000
	maxCells  = 1_000_000
)

// Settings say what to fit.
type Settings struct {
	Bound        Bound // as from [ParseBound]
	Scheme       Scheme
	Levels, Bins int
	Methods      []Method
	Force        bool // go past the limit on work
}

// Validate reports the first setting that is out of range.
func (s Settings) Validate() error {
	switch {
	case !slices.Contains(Schemes(), s.Scheme):
		return fail.Param("binning", s.Scheme, "must be one of %v", Schemes())
	case s.Levels < 1 || s.Levels > maxLevels:
		return fail.Param("levels", s.Levels, "must be from 1 to %d", maxLevels)
	case s.Bins < 1 || s.Bins > maxBins:
		return fail.Param("bins", s.Bins, "must be from 1 to %d", maxBins)
	case s.Levels*s.Bins > maxCells:
		return fail.Param("bins", s.Bins, "with %d levels that is more than the limit of %d cells", s.Levels, maxCells)
	case len(s.Methods) == 0:
		return fail.Invalid("there is no method; give some of %v", Methods())
	}
	for i, method := range s.Methods {
		if !slices.Contains(Methods(), method) {
			return fail.Param("method", method, "must be one of %v", Methods())
		}
		if slices.Contains(s.Methods[:i], method) {
			return fail.Param("method", method, "is given twice")
		}
	}
	return nil
}

// Rule is what one method chose.
type Rule struct {
	Method    Method
	Threshold float64 // for ST, the least score selected: +∞ selects nothing
	Heights   Heights // for the others
}

// Model is a binning, and the rules that were fitted on it. It applies to any row.
type Model struct {
	Bound   Bound
	Binning Binning
	Rules   []Rule
}

// Selects reports whether a rule predicts that a row is positive.
func (m Model) Selects(rule Rule, row Row) bool {
	if rule.Method == ST {
		return row.Score >= rule.Threshold
	}
	level, bin := m.Binning.Cell(row)
	return bin >= m.Binning.Bins-rule.Heights[level]
}

// LeastScore returns the score from which a rule selects within a level.
func (b Binning) LeastScore(rule Rule, level int) float64 {
	if rule.Method == ST {
		return rule.Threshold
	}
	return b.ScoreEdges(level).Lower(b.Bins - rule.Heights[level])
}

// Only returns the model with the rules of these methods, in their order.
func (m Model) Only(methods []Method) (Model, error) {
	kept := make([]Rule, len(methods))
	for i, method := range methods {
		at := slices.Index(m.Methods(), method)
		if at < 0 {
			return Model{}, fail.Param("method", method, "the saved boundary holds only %v", m.Methods())
		}
		kept[i] = m.Rules[at]
	}
	m.Rules = kept
	return m, nil
}

// Methods returns the method of each rule.
func (m Model) Methods() (methods []Method) {
	for _, rule := range m.Rules {
		methods = append(methods, rule.Method)
	}
	return methods
}

// Evaluation is what each rule of a model selects from some rows.
type Evaluation struct {
	All      Tally
	Selected map[Method]Tally
}

// Evaluate applies every rule to the rows.
func (m Model) Evaluate(rows []Row) Evaluation { return m.evaluate(rows, m.Binning.Grid(rows)) }

func (m Model) evaluate(rows []Row, g Grid) Evaluation {
	e := Evaluation{All: Total(rows), Selected: map[Method]Tally{}}
	for _, rule := range m.Rules {
		if rule.Method == ST {
			e.Selected[ST] = AtLeast(rows, rule.Threshold)
		} else {
			e.Selected[rule.Method] = g.Selected(rule.Heights)
		}
	}
	return e
}

// Fitted is a model, with what it selects from the rows that made it.
type Fitted struct {
	Model
	Grid     Grid
	InSample Evaluation
	// NoMono says why the monotone method was left out, if it was.
	NoMono error
}

// Fit bins one or more rows, and runs each method of valid settings. Mono is left out where the cells are
// unequal or it is past the limit on work, so there may be no rule at all.
func Fit(ctx context.Context, rows []Row, s Settings) (Fitted, error) {
	f := Fitted{Model: Model{Bound: s.Bound, Binning: NewBinning(rows, s.Scheme, s.Levels, s.Bins)}}
	f.Grid = f.Binning.Grid(rows)
	for _, method := range s.Methods {
		switch rule, err := s.search(ctx, method, rows, f.Grid); {
		case err == nil:
			f.Rules = append(f.Rules, rule)
		case method == Mono && ctx.Err() == nil:
			f.NoMono = err
		default:
			return Fitted{}, fmt.Errorf("%s: %w", method, err)
		}
	}
	f.InSample = f.evaluate(rows, f.Grid)
	return f, ctx.Err()
}

func (s Settings) search(ctx context.Context, method Method, rows []Row, g Grid) (rule Rule, err error) {
	rule.Method = method
	switch {
	case method == ST:
		rule.Threshold = SingleThreshold(rows, s.Bound)
	case method == GMT:
		rule.Heights = Greedy(g, s.Bound)
	case method == MIST:
		rule.Heights = Isotonic(g, s.Bound)
	case method == Mono:
		rule.Heights, err = Monotone(ctx, g, s.Bound, s.Force)
	case g.Equal():
		rule.Heights, err = EqualWeight(ctx, g, s.Bound, s.Force)
	default:
		rule.Heights, err = General(ctx, g, s.Bound, s.Force)
	}
	return rule, err
}
