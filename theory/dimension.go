package theory

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/model"
)

// Prediction describes the runs in one dimension, at their output times. A value that the theory
// cannot predict is NaN, and Warnings says why.
type Prediction struct {
	Mean     []model.Point // with an error of order 1/d²
	SD       []model.Point // of one run, with a relative error of order 1/d
	Warnings []string
}

// maxCorrection is the share of a quantity past which the 1/d term is no small correction.
const maxCorrection = 0.2

// AtDimension predicts the mean and the standard deviation of runs in dimension d, from [Limit], [Bias] and
// [Fluctuations]. Like a run, it takes each time to the nearest step, and each jump in time to the next step.
// It refuses what [Fluctuations] refuses.
func AtDimension(ctx context.Context, p model.Problem, d int, times []float64) (Prediction, error) {
	return Options{}.AtDimension(ctx, p, d, times)
}

// AtDimension is [AtDimension] with these options.
func (o Options) AtDimension(ctx context.Context, p model.Problem, d int, times []float64) (Prediction, error) {
	if d < 2 {
		return Prediction{}, fail.Param("d", d, "must be at least 2")
	}
	if err := model.ValidateTimes(times); err != nil {
		return Prediction{}, err
	}
	reached := make([]float64, len(times))
	for i, t := range times {
		reached[i] = math.Round(t*float64(d)) / float64(d)
	}
	o.d = d
	spreads, err := o.Fluctuations(ctx, p, reached)
	if err != nil {
		return Prediction{}, err
	}
	limit, err := o.Limit(ctx, p, reached)
	if err != nil {
		return Prediction{}, err
	}
	var result Prediction
	biases, noBias := o.Bias(ctx, p, reached)
	if errors.Is(noBias, model.ErrNoAnswer) {
		result.Warnings = append(result.Warnings, "no mean is predicted: "+noBias.Error())
	} else if noBias != nil {
		return Prediction{}, noBias
	}

	var warned []string
	warn := func(t float64, missing, reason string) {
		if !slices.Contains(warned, missing) {
			warned = append(warned, missing)
			warning := fmt.Sprintf("no %s is predicted at t = %g: %s", missing, t, reason)
			result.Warnings = append(result.Warnings, warning)
		}
	}
	for i, point := range limit.Points {
		t := times[i]
		mean, sd := unknownPoint(p, t), unknownPoint(p, t)
		for _, q := range p.Quantities() {
			sd.Set(q, spreads[i].SD(q, d))
			if noBias == nil {
				mean.Set(q, point.Get(q)+biases[i].Get(q)/float64(d))
			}
		}
		changed, correction := largestCorrection(p, d, point, mean, sd)
		var lacking string // why there is neither a mean nor a spread
		switch {
		case limit.Slid[i]:
			lacking = "by then the path slides along a switch of the policy, as under a running budget"
		case math.IsNaN(sd.Error):
			lacking = "before then the drift is not smooth in the state, or the work reaches its limit"
		case spreads[i].straddles:
			lacking = fmt.Sprintf("at d = %d, runs are then on both sides of a switch of the policy or the rule", d)
		case noBias == nil && math.IsNaN(mean.Error):
			warn(t, "mean", "before then the policy or the rule has jumped with the state, or is not smooth in it")
		case correction > maxCorrection:
			lacking = fmt.Sprintf("the 1/d term changes %s by %.0f%%, so d = %d is too small for the expansion; "+
				"simulate can run it", p.QuantityName(changed), 100*correction, d)
		}
		if lacking != "" {
			warn(t, "mean or spread", lacking)
			mean, sd = unknownPoint(p, t), unknownPoint(p, t)
		}
		if sd.Norm2 == 0 && sd.Error > 0 { // The rule keeps q only in the limit, as Adatron does at η = 2.
			warn(t, "spread of q", "it is of order 1/d, and at small d it widens the other spreads too")
			sd.Norm2 = math.NaN()
		}
		result.Mean, result.SD = append(result.Mean, mean), append(result.SD, sd)
	}
	return result, nil
}

// largestCorrection returns the quantity that the 1/d term changes by the largest share, and that share.
// A count or a variable can be near 0, so its size includes its spread and the effect of a few samples.
func largestCorrection(p model.Problem, d int, limit, mean, sd model.Point) (changed model.Quantity, share float64) {
	const fewSamples = 5
	for _, q := range p.Quantities()[model.Norm2:] {
		size := math.Abs(limit.Get(q))
		if q != model.Norm2 && q != model.Error {
			size += sd.Get(q) + fewSamples/float64(d)
		}
		if own := math.Abs(mean.Get(q)-limit.Get(q)) / size; own > share {
			changed, share = q, own
		}
	}
	return changed, share
}
