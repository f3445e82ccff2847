package model_test

import (
	"errors"
	"math"
	"testing"

	"github.com/margincheck/margincheck/model"
)

func TestScheduleFollowsItsBlocks(t *testing.T) {
	inf := math.Inf(1)
	p := model.Schedule{
		Blocks: []model.Block{{End: 1, Hi: inf, P: 0.5}, {End: 2, Lo: 3, Hi: 3, P: 1}, {End: 4, Lo: 1, Hi: 2, P: 1}},
	}
	for _, c := range []struct{ t, margin, prob, reach, until float64 }{
		{0, -9, 0.5, inf, 1}, {1, 1.5, 0, 0, 2}, {2, -1.5, 1, 2, inf}, {3, 0.5, 0, 2, inf}, {99, 1.5, 1, 2, inf},
	} {
		s := model.State{T: c.t}
		reach, until := p.Reach(s)
		prob := p.Prob(s, c.margin)
		if prob != c.prob || reach != c.reach || until != c.until || p.NextJump(c.t) != c.until {
			t.Errorf("%+v: got the probability %g, and the reach %g until %g", c, prob, reach, until)
		}
	}
}

func TestScheduleRefusesBadBlocks(t *testing.T) {
	for _, blocks := range [][]model.Block{
		nil, {{}}, {{End: 2}, {End: 1}}, {{End: 1, Lo: 1}}, {{End: 1, P: 2}}, {{End: 1, Hi: math.NaN()}},
	} {
		if err := (model.Schedule{Blocks: blocks}).Validate(); !errors.Is(err, model.ErrInvalid) {
			t.Errorf("%+v gave %v", blocks, err)
		}
	}
}
