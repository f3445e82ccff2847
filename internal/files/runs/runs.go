// Package runs reads the runs of anyone's simulation, and their limit, from tables. docs/judge.md has the layouts.
package runs

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
	"github.com/margincheck/margincheck/internal/rounding"
	"github.com/margincheck/margincheck/verify"
)

// Options say which part of the tables to read, and how.
type Options struct {
	Table  table.Options
	Ignore []string  // names that are not quantities
	Times  []float64 // nil for all
}

// key names one quantity at one time.
type key struct {
	name string
	t    float64
}

// ensemble holds the runs at one dimension.
type ensemble struct {
	runs   []string          // the name of each, for messages
	index  map[string]int    // of each run that has a name in its file
	values map[key][]float64 // by run; NaN where a run has no value
}

// Read returns a series for each time and quantity, in that order, with notes on what it left out.
// It refuses runs that could not be judged fairly: missing values, unmatched times, and copies.
func Read(paths []string, o Options) (all []verify.Series, notes []string, _ error) {
	ensembles := map[int]*ensemble{}
	var names []string
	times := map[float64]bool{}
	for _, t := range o.Times {
		times[rounded(t)] = true
	}
	for _, path := range paths {
		s, err := open(path, o, "d", "t")
		if err != nil {
			return nil, nil, err
		}
		err = s.each(func(c cell) error {
			if !times[c.t] {
				if len(o.Times) > 0 {
					return nil
				}
				times[c.t] = true
			}
			if !slices.Contains(names, c.name) {
				names = append(names, c.name)
			}
			return s.addValue(ensembles, c, len(paths) > 1)
		})
		if err != nil {
			return nil, nil, err
		}
		notes = append(notes, s.Notes...)
	}
	dims := slices.Sorted(maps.Keys(ensembles))
	switch {
	case len(dims) == 0:
		return nil, nil, fail.Param("times", o.Times, "the runs have no value at any of these times")
	case len(dims) == 1:
		return nil, nil, fail.Invalid("all runs have d = %d; "+
			"it takes two or more dimensions to see what happens as d grows", dims[0])
	}
	for _, t := range slices.Sorted(maps.Keys(times)) {
		for _, name := range names {
			s, err := series(key{name, t}, dims, ensembles)
			if err != nil {
				return nil, nil, err
			}
			all = append(all, s)
		}
	}
	return all, notes, refuseCopies(ensembles)
}

// rounded keeps the digits of a time that do not depend on how a program added up its steps.
func rounded(t float64) float64 {
	t, _ = strconv.ParseFloat(strconv.FormatFloat(t, 'g', 7, 64), 64) // It is a number just written.
	return t
}

// addValue adds one cell to the ensemble of its dimension. Among several files, a run's name includes its file's.
func (s *sheet) addValue(ensembles map[int]*ensemble, c cell, several bool) error {
	d, errD := s.dimension(c.row)
	value, errValue := s.number(c.row, c.col)
	if err := cmp.Or(errD, errValue); err != nil {
		return err
	}
	if ensembles[d] == nil {
		ensembles[d] = &ensemble{index: map[string]int{}, values: map[key][]float64{}}
	}
	run := s.run(c.row)
	if run != "" && several {
		run += " of " + s.Path
	}
	if !ensembles[d].add(run, c.key, value) {
		return s.Errorf(c.row, c.col, "%s at d = %d already has a value at t = %g; "+
			"if two batches were joined, give their runs different numbers", run, d, c.t)
	}
	return nil
}

// add stores a value, unless its run has one. Runs with no name are told apart by the order of their rows.
func (e *ensemble) add(run string, k key, value float64) bool {
	values := e.values[k]
	i, known := e.index[run]
	switch {
	case run == "":
		i = len(values)
	case !known:
		i, e.index[run] = len(e.runs), len(e.runs)
	}
	if i == len(e.runs) {
		e.runs = append(e.runs, run)
	}
	for len(values) <= i {
		values = append(values, math.NaN())
	}
	free := math.IsNaN(values[i])
	values[i], e.values[k] = value, values
	return free
}

// series requires the value of every run. Judging only the runs that got so far would bias the mean.
func series(k key, dims []int, ensembles map[int]*ensemble) (verify.Series, error) {
	s := verify.Series{Name: k.name, T: k.t}
	for _, d := range dims {
		runs, values := ensembles[d].runs, ensembles[d].values[k]
		for i, run := range runs {
			if i < len(values) && !math.IsNaN(values[i]) {
				s.Add(d, values[i])
				continue
			}
			who := "no run has"
			if len(values) > 0 {
				who = cmp.Or(run, fmt.Sprintf("run %d", i+1)) + " lacks"
			}
			err := fail.Invalid("the times do not match: at d = %d, %s %s at t = %g", d, who, table.Quote(k.name), k.t)
			return s, fail.Suggest(err, "to judge only the times that all runs share", "times T1,T2")
		}
	}
	// A run ends at a whole step, up to one step from t, and each program rounds in its own way.
	betweenSteps := func(d int) bool { return rounded(rounding.Time(k.t, d)) != k.t }
	if slices.ContainsFunc(dims, betweenSteps) {
		s.Rounding = math.Abs(s.Samples[len(dims)-1].Runs.Mean()) / k.t
	}
	return s, nil
}
