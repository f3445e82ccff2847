package forecast

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/num/rng"
	"github.com/margincheck/margincheck/internal/num/stats"
	"github.com/margincheck/margincheck/internal/parallel"
	"github.com/margincheck/margincheck/model"
	"github.com/margincheck/margincheck/sim/stream"
)

// Halvings is the number of times that a pilot is cut in two, to measure the noise of a forecast.
const Halvings = 8

// CheckPilot returns at once the error with which [Model.FromPilot] would refuse a request.
func CheckPilot(pilot stream.Source, contests []stream.Contest) error {
	if rows, _ := pilot.Shape(); rows < 2*minRows {
		return fail.Invalid("a pilot needs at least %d rows, and this has %d", 2*minRows, rows)
	}
	for _, family := range contests[0].Families {
		if method := family.Method; method.Policy == nil {
			return fail.NoAnswer("%s has no ODE, so its cost cannot be forecast from a pilot", method.Name)
		}
	}
	return nil
}

// FromPilot is [stream.Compare] for the m.Rows rows of a stream of which only the pilot, to which m was
// fitted, is at hand. It tunes on the ODE, and every number of a result is a forecast. Cost and TestError
// have intervals, and Rank and Curve are set. It reads the Seed, Workers and Progress of the options.
func (m Model) FromPilot(
	ctx context.Context, pilot stream.Data, contests []stream.Contest, o stream.Options,
) ([][]stream.Result, error) {
	halves, err := parallel.Map(ctx, 2*Halvings, o.Workers, func(_ context.Context, i int) (Model, error) {
		mixture, err := Fit(halve(pilot, rng.New(o.Seed, rng.Key("halves"), uint64(i/2)).Uint64())[i%2])
		half := m
		half.Mixture = &mixture
		return half, err
	})
	if err != nil {
		return nil, err
	}
	results := make([][]stream.Result, len(contests))
	for i, contest := range contests {
		n := len(contest.Families)
		objectives, order := make([]float64, n), make([]int, n)
		for k, family := range contest.Families {
			r, err := m.predict(ctx, family, contest.Delta, halves, o.Workers)
			if err != nil {
				return nil, err
			}
			results[i], objectives[k] = append(results[i], r), m.objective(r.Cost.Mean, r.TestError.Mean)
			if o.Progress != nil {
				o.Progress(float64(i*n+k+1) / float64(len(contests)*n))
			}
		}
		floats.ArgsortStable(objectives, order)
		for place, k := range order {
			results[i][k].Rank = place
		}
	}
	return results, nil
}

// halve returns two random halves of the pilot, which share each class evenly.
func halve(pilot stream.Data, seed uint64) [2]stream.Data {
	wanted := map[bool]int{}
	for _, class := range pilot.Positive {
		wanted[class]++
	}
	wanted[pilot.Positive[0]] /= 2
	wanted[!pilot.Positive[0]] = len(pilot.Positive)/2 - wanted[pilot.Positive[0]]
	drawn, rest := pilot.Draw(wanted, seed)
	return [2]stream.Data{drawn, rest}
}

func (m Model) objective(cost, finalError float64) float64 {
	if m.Budget > 0 {
		return finalError
	}
	return cost
}

func (m Model) predict(
	ctx context.Context, family stream.Family, delta float64, halves []Model, workers int,
) (r stream.Result, err error) {
	r.Choice, err = family.Tune(func(methods []stream.Method) ([]stream.Loss, error) {
		return parallel.Map(ctx, len(methods), workers, func(ctx context.Context, i int) (stream.Loss, error) {
			end, err := m.End(ctx, methods[i], delta)
			return stream.Loss{Value: m.objective(end.Cost, end.Error), Err: err}, ctx.Err()
		})
	})
	if err != nil {
		return r, err
	}
	ends, err := parallel.Map(ctx, len(halves), workers, func(ctx context.Context, i int) (model.Point, error) {
		return halves[i].End(ctx, r.Method, delta)
	})
	if err != nil {
		return r, err
	}
	end, err := m.End(ctx, r.Method, delta)
	if err != nil {
		return r, err
	}
	r.Cost, r.TestError = interval(end, ends, model.Cost), interval(end, ends, model.Error)
	// Errors rarer than this may be absent from the pilot: (1 − p)ⁿ = 2.5% at p = 3.7/n.
	unseen := 3.7 / float64(m.fitted)
	r.Cost.High += unseen * (1 - end.Queries)
	if p := r.Method.Policy; m.Budget == 0 && (p == model.All{} || p == model.Random{P: 1}) {
		r.Cost = stream.Estimate{Mean: delta, Low: delta, High: delta} // on any data
	}
	r.TestError.High = min(r.TestError.High+unseen, 1)
	r.Queries.Mean, r.Mistakes.Mean = end.Queries, end.Mistakes
	r.Curve, err = m.Curve(ctx, r.Method, delta)
	r.CurveSE = make([]stream.Point, len(r.Curve))
	return r, err
}

// modelError is the relative error of a forecast that more rows would not remove.
const modelError = 0.1

// interval returns a forecast with its 95% interval, on a logarithmic scale. If two halves of the rows give
// a and b, then (a − b)²/4 estimates the variance of the forecast from all of them.
func interval(whole model.Point, halves []model.Point, q model.Quantity) stream.Estimate {
	const tiny = 1e-6 // so that a forecast of 0 has a logarithm
	var variance float64
	for i := 0; i < len(halves); i += 2 {
		variance += math.Pow(math.Log((halves[i].Get(q)+tiny)/(halves[i+1].Get(q)+tiny)), 2) / 4 / Halvings
	}
	mean, sd := whole.Get(q), math.Sqrt(variance+modelError*modelError)
	factor := math.Exp(stats.Critical(0.05, Halvings+1) * sd)
	return stream.Estimate{Mean: mean, SE: mean * sd, Low: mean / factor, High: mean * factor}
}
