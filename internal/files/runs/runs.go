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
	for _, path := range paths {
		s, err := open(path, o, "d", "t")
		if err != nil {
			return nil, nil, err
		}
		if err := s.addRuns(ensembles, &names, len(paths) > 1); err != nil {
			return nil, nil, err
		}
		notes = append(notes, s.notes()...)
	}
	dims, times := slices.Sorted(maps.Keys(ensembles)), timesOf(ensembles, o.Times)
	switch {
	case len(dims) == 0:
		return nil, nil, fail.Param("times", o.Times, "the runs have no value at any of these times")
	case len(dims) == 1:
		return nil, nil, fail.Invalid("all runs have d = %d; "+
			"it takes two or more dimensions to see what happens as d grows", dims[0])
	}
	for _, t := range times {
		for _, name := range names {
			s := verify.Series{Name: name, T: t}
			for _, d := range dims {
				values, err := ensembles[d].complete(key{name, t}, d)
				if err != nil {
					return nil, nil, err
				}
				for _, value := range values {
					s.Add(d, value)
				}
			}
			// A run ends at a whole step, up to one step from t, and each program rounds in its own way.
			if slices.ContainsFunc(dims,
				func(d int) bool { return rounded(math.Round(t*float64(d))/float64(d)) != t }) {
				s.Rounding = math.Abs(s.Samples[len(dims)-1].Runs.Mean()) / t
			}
			all = append(all, s)
		}
	}
	return all, notes, refuseCopies(ensembles)
}

func timesOf(ensembles map[int]*ensemble, chosen []float64) []float64 {
	times := map[float64]bool{}
	for _, t := range chosen {
		times[rounded(t)] = true
	}
	for _, e := range ensembles {
		for k := range e.values {
			times[k.t] = true
		}
	}
	return slices.Sorted(maps.Keys(times))
}

// rounded keeps the digits of a time that do not depend on how a program added up its steps.
func rounded(t float64) float64 {
	t, _ = strconv.ParseFloat(strconv.FormatFloat(t, 'g', 7, 64), 64) // It is a number just written.
	return t
}

// addRuns adds the rows of a sheet to the ensembles, and any new quantities to names.
func (s *sheet) addRuns(ensembles map[int]*ensemble, names *[]string, several bool) error {
	var chosen []float64
	for _, t := range s.options.Times {
		chosen = append(chosen, rounded(t))
	}
	return s.each(func(row int, t float64, name string, col int) error {
		if chosen != nil && !slices.Contains(chosen, t) {
			return nil
		}
		d, err := s.dimension(row)
		if err != nil {
			return err
		}
		value, err := s.number(row, col)
		if err != nil {
			return err
		}
		if ensembles[d] == nil {
			ensembles[d] = &ensemble{index: map[string]int{}, values: map[key][]float64{}}
		}
		if !slices.Contains(*names, name) {
			*names = append(*names, name)
		}
		run := s.run(row)
		if run != "" && several {
			run += " of " + s.Path
		}
		if !ensembles[d].add(run, key{name, t}, value) {
			return s.Errorf(row, col, "%s at d = %d already has a value at t = %g; "+
				"if two batches were joined, give their runs different numbers", run, d, t)
		}
		return nil
	})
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

// complete returns the value of every run. Judging only the runs that got so far would bias the mean.
func (e *ensemble) complete(k key, d int) ([]float64, error) {
	values := e.values[k]
	gap := slices.IndexFunc(append(values, math.NaN()), math.IsNaN)
	if gap == len(e.runs) {
		return values, nil
	}
	who := "no run has"
	if len(values) > 0 {
		who = cmp.Or(e.runs[gap], fmt.Sprintf("run %d", gap+1)) + " lacks"
	}
	err := fail.Invalid("the times do not match: at d = %d, %s %s at t = %g", d, who, table.Quote(k.name), k.t)
	return nil, fail.Suggest(err, "to judge only the times that all runs share", "times T1,T2")
}
