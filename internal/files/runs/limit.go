package runs

import (
	"math"
	"slices"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
	"github.com/margincheck/margincheck/verify"
)

// sameTime is the relative difference up to which a row of the limit stands for a time of the runs.
const sameTime = 1e-5

// SetLimits gives a limit, with this relative error, to each series whose quantity a table has.
// It interpolates nothing, since that would add an error of unknown size.
func SetLimits(all []verify.Series, path string, relativeError float64, o Options) (notes []string, _ error) {
	s, err := open(path, o, "t")
	if err != nil {
		return nil, err
	}
	cells := map[string][]cell{}
	err = s.each(func(c cell) error {
		cells[c.name] = append(cells[c.name], c)
		return nil
	})
	if err != nil {
		return nil, err
	}
	for i, series := range all {
		if cells[series.Name] == nil {
			continue
		}
		nearest := math.Inf(1)
		for _, c := range cells[series.Name] {
			distance := math.Abs(c.t - series.T)
			if distance > min(nearest, sameTime*series.T) {
				continue
			}
			value, err := s.number(c.row, c.col)
			if err != nil {
				return nil, err
			}
			if distance == nearest && value != all[i].Limit.Value {
				return nil, s.Errorf(c.row, c.col, "the limit has two different values at t = %g", c.t)
			}
			nearest, all[i].Limit = distance, &verify.Prediction{Value: value, Error: relativeError * math.Abs(value)}
		}
		if all[i].Limit == nil {
			return nil, fail.Invalid("the times do not match: the runs have t = %g, and %s has no %s at that time",
				series.T, path, table.Quote(series.Name))
		}
	}
	if !slices.ContainsFunc(all, func(s verify.Series) bool { return s.Limit != nil }) {
		return nil, fail.Invalid("%s has none of the quantities of the runs, such as %s", path,
			table.Quote(all[0].Name))
	}
	return s.Notes, nil
}
