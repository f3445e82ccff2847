package evidence

import (
	"math"
	"strings"
	"testing"
)

func TestRunsAdviceRoundsUpToTwoDigits(t *testing.T) {
	for _, c := range []struct {
		runs        int
		noise, room float64
		want        string
	}{
		{1000, 6, 2.1, "about 9800 runs"}, // 8163, and a fifth to spare
		{2, 3, 2, "about 6 runs"},
		{20, 3, 2.1, "about 49 runs"},
		{1000, 0.9e6, 1, "about 980000000000000 runs"},
		{1000, 1e6, 1, "more runs would settle it"},
		{1000, math.NaN(), 0.5, "more runs would settle it"},
		{1000, 1, 0, "the systematic error is too large"},
	} {
		if got := RunsAdvice(c.runs, c.noise, c.room); !strings.HasPrefix(got, c.want) {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
