package theory

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/numeric"
	"github.com/margincheck/margincheck/internal/num/ode"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/theory/internal/margin"
	"github.com/margincheck/margincheck/theory/internal/system"
)

const (
	covarianceTolerance = 1e-7
	// A step this small, relative to t, means that the drift is not smooth in the state.
	singularStep = 1e-5
	// Past this number of coordinates, those of three groups, an implicit step costs more than it saves.
	maxImplicitSize = margin.Axes + 6
	// maxCovarianceSize is the number of coordinates of the largest spectrum.
	maxCovarianceSize = margin.Axes + 2*256 + model.MaxVariables
)

// covarianceODE has the coordinates of a system, followed by their covariance Σ.
type covarianceODE struct {
	*integration
	system.Diffusive
	size int // the number of the system's coordinates

	// What does not depend on Σ, at the last point: an implicit step asks for it many times.
	point    []float64 // its coordinates and its time
	drift    []float64
	jacobian ode.Jacobian
	source   numeric.Triangle // Cov(ξ)
}

// covarianceODE takes the name of the result, for a problem that has none.
func (o Options) covarianceODE(p model.Problem, times []float64, result string) (*covarianceODE, error) {
	in, err := o.integration(p, times)
	if err != nil {
		return nil, err
	}
	diffusive, ok := in.System.(system.Diffusive)
	if !ok {
		return nil, fail.NoAnswer("%s does not cover %v", result, p.Features())
	}
	n := len(in.Start())
	if n > maxCovarianceSize {
		return nil, fail.NoAnswer("%s does not cover a mixture in more than 256 directions", result)
	}
	return &covarianceODE{
		integration: in, Diffusive: diffusive, size: n,
		drift: make([]float64, n), source: make([]float64, numeric.TriangleSize(n)),
	}, nil
}

func (c *covarianceODE) sigma(y []float64) numeric.Triangle { return y[c.size:][:len(c.source)] }

func (c *covarianceODE) start() []float64 {
	y := append(c.Start(), make([]float64, len(c.source))...)
	c.StartCovariance(c.sigma(y))
	return y
}

func (c *covarianceODE) equation() ode.System {
	equation := ode.System{
		F: c.rates, Tolerance: c.setTolerances, Cross: c.crossSwitch, Explicit: c.size > maxImplicitSize,
		MinStep: singularStep,
	}
	if c.switches != nil {
		equation.Switches = func(dst []float64, t float64, y []float64) []float64 {
			return c.switchesAt(dst, t, y[:c.size])
		}
	}
	return equation
}

// follow solves an equation that begins with this one, and gives use the solution at each time.
// From the first point at which the drift is not smooth, all but the system's own coordinates are NaN.
func (c *covarianceODE) follow(ctx context.Context, equation ode.System, start, times []float64,
	use func(i int, y []float64),
) error {
	missedWindow := c.missedWindow(ctx, times)
	watch := c.watch(ctx, c.meter(0, 1))
	equation.Visit = func(t float64, y []float64) error { return cmp.Or(watch(t, y[:c.size]), c.checkSmooth(t, y)) }
	solver := ode.NewSolver(equation, 0, start)
	var err error
	for i, t := range times {
		if _, err := c.problem.EtaAt(t); err != nil { // On the way there it would look like a singularity.
			return err
		}
		if err == nil {
			err = margin.Advance(ctx, solver, c.problem, t)
		}
		if err == nil {
			err = c.checkSmooth(math.Nextafter(t, 0), solver.Y)
		}
		if err == nil && missedWindow(i, solver.Y[:c.size]) {
			err = &ode.StallError{T: t}
		}
		_, stalled := errors.AsType[*ode.StallError](err)
		if stalled || errors.Is(err, errTooMuchWork) {
			floats.Scale(math.NaN(), solver.Y[c.size:])
		} else if err != nil {
			return err
		}
		use(i, solver.Y)
	}
	return nil
}

// scales returns the size, at most 1, against which a change of each coordinate counts.
func (c *covarianceODE) scales(y []float64) []float64 {
	scales := make([]float64, c.size)
	c.SetTolerances(scales, y[:c.size], 1, 1, 1)
	for i, scale := range scales {
		scales[i] = min(scale, 1)
	}
	return scales
}

func (c *covarianceODE) setTolerances(y, dst []float64) {
	c.SetTolerances(dst[:c.size], y[:c.size], covarianceTolerance/100, smallCount, smallCount)
	sigma, sizes := c.sigma(y), c.scales(y)
	for i, scale := range sizes {
		sizes[i] = math.Sqrt(math.Abs(sigma.At(i, i)) + 1e-8*scale*scale)
		floats.ScaleTo(c.sigma(dst).Row(i), covarianceTolerance*sizes[i], sizes[:i+1])
	}
}

func (c *covarianceODE) rates(t float64, y, dy []float64) error {
	if err := c.prepare(t, y[:c.size]); err != nil {
		return err
	}
	sigma, change, j := c.sigma(y), c.sigma(dy), &c.jacobian
	c.otherWork += int64(len(sigma) * len(j.Columns) / 24) // The algebra takes about as long as that many margins.
	copy(dy, c.drift)
	copy(change, c.source)
	for i, own := range j.Diagonal {
		row := change.Row(i)
		for k, entry := range sigma.Row(i) {
			row[k] += (own + j.Diagonal[k]) * entry
		}
	}
	withHub := make([]float64, c.size)
	for k, column := range j.Columns[:j.Leading()] {
		if floats.Norm(column, 1) == 0 {
			continue
		}
		for i := range withHub {
			withHub[i] = sigma.At(i, k)
		}
		change.AddPair(1, column, withHub)
	}
	for k, row := range j.Rows {
		change.AddPair(1, j.Columns[j.Leading()+k], sigma.Times(row))
	}
	return nil
}

// prepare sets the drift, its Jacobian and Cov(ξ), unless they are already those of this point.
func (c *covarianceODE) prepare(t float64, y []float64) error {
	if len(c.point) > 0 && c.point[c.size] == t && slices.Equal(c.point[:c.size], y) {
		return nil
	}
	c.point = c.point[:0]
	if closes, err := c.Linearise(&c.jacobian, t, y, c.drift); err != nil || closes {
		return cmp.Or[error](err, &ode.StallError{T: t})
	}
	if err := c.StepCovariance(c.source, y, c.drift); err != nil {
		return err
	}
	c.point = append(append(c.point, y...), t)
	return nil
}
