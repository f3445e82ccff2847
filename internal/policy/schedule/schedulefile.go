// Package schedule freezes a policy that reads the state into a schedule, which
// reads only the time, and stores schedules.
//
// Version 1 of the format is CSV, with one row for each block. The version is a column and not a
// comment, so that it survives a spreadsheet. Version 2 is a [Design], which adds the learner and the scaler.
package schedule

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
	"github.com/margincheck/margincheck/model"
)

const (
	formatVersion = 1
	maxBlocks     = 10_000
	maxBytes      = 8 << 20
)

// The columns, in the order in which they are written.
const (
	version = iota
	start
	end
	low
	high
	probability
	columns
)

var names = [columns]string{"version", "start", "end", "low", "high", "probability"}

// Write saves a schedule with every digit, whole or not at all.
func Write(path string, s model.Schedule) error {
	text := []byte(strings.Join(names[:], ",") + "\n")
	from := 0.0
	for _, b := range s.Blocks {
		top := fmt.Sprint(b.Hi)
		if math.IsInf(b.Hi, 1) {
			top = "inf" // A spreadsheet would take +Inf for a formula.
		}
		text = fmt.Appendf(text, "%d,%v,%v,%v,%s,%v\n", formatVersion, from, b.End, b.Lo, top, b.P)
		from = b.End
	}
	return files.Write(path, text)
}

// Read loads a schedule of either version. The notes say which lines were left out. Every error is
// bad input, and names the line at fault.
func Read(path string) (_ model.Schedule, notes []string, _ error) {
	switch design, err := ReadDesign(path); {
	case err != nil:
		return model.Schedule{}, nil, err
	case design != nil:
		return design.Schedule, nil, nil
	}
	if info, err := os.Stat(path); err == nil && info.Size() > maxBytes {
		return model.Schedule{}, nil, fail.Invalid("%s: a schedule may take at most %d MiB", path, maxBytes>>20)
	}
	t, err := table.Read(path, table.Options{})
	if err != nil {
		return model.Schedule{}, nil, table.WithoutOptions(err)
	}
	r := reader{Table: t}
	if err := r.findColumns(); err != nil {
		return model.Schedule{}, nil, err
	}
	if t.Rows() > maxBlocks {
		return model.Schedule{}, nil, r.errorf(maxBlocks, end, "a schedule may have at most %d blocks", maxBlocks)
	}
	blocks := make([]model.Block, t.Rows())
	from := 0.0
	for row := range blocks {
		if blocks[row], err = r.block(row, from); err != nil {
			return model.Schedule{}, nil, table.WithoutOptions(err)
		}
		from = blocks[row].End
	}
	return model.Schedule{Blocks: blocks}, t.Notes, nil
}

type reader struct {
	*table.Table
	index [columns]int
}

func (r *reader) findColumns() error {
	for column, name := range names {
		found := r.Named(name)
		if len(found) != 1 {
			line := r.Line(0)
			if r.Names != nil {
				line--
			}
			return fail.Invalid("%s: line %d: a schedule needs one column named %q; its header is %s",
				r.Path, line, name, strings.Join(names[:], ","))
		}
		r.index[column] = found[0]
		if column == version { // Another version may have other columns.
			if err := r.checkVersion(0); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *reader) errorf(row, column int, format string, args ...any) error {
	return r.Errorf(row, r.index[column], format, args...)
}

func (r *reader) checkVersion(row int) error {
	v, err := r.Number(row, r.index[version])
	if err == nil && v != formatVersion {
		return r.errorf(row, version, "a schedule in CSV has version %d, not %g", formatVersion, v)
	}
	return err
}

// block reads the block that must start at from.
func (r *reader) block(row int, from float64) (model.Block, error) {
	var x [columns]float64
	err := r.checkVersion(row)
	for column := start; column < columns; column++ {
		if column == high && isInfinity(r.Text(row, r.index[high])) {
			x[high] = math.Inf(1)
			continue
		}
		var cause error
		x[column], cause = r.Number(row, r.index[column])
		err = cmp.Or(err, cause)
	}
	switch {
	case err != nil:
	case row == 0 && x[start] != 0:
		err = r.errorf(row, start, "the first block must start at 0, not %g", x[start])
	case math.Abs(x[start]-from) > 1e-9*from:
		err = r.errorf(row, start, "the block starts at %g, but the one before it ends at %g", x[start], from)
	case x[end] <= from:
		err = r.errorf(row, end, "the block ends at %g, which is not after its start at %g", x[end], from)
	case x[low] < 0:
		err = r.errorf(row, low, "a margin must be at least 0, not %g", x[low])
	case x[high] < x[low]:
		err = r.errorf(row, high, "%g is below the low edge, %g", x[high], x[low])
	case x[probability] < 0 || x[probability] > 1:
		err = r.errorf(row, probability, "must be from 0 to 1, not %g", x[probability])
	}
	return model.Block{End: x[end], Lo: x[low], Hi: x[high], P: x[probability]}, err
}

func isInfinity(text string) bool {
	return slices.Contains([]string{"inf", "infinity", "∞"}, strings.ToLower(strings.TrimPrefix(text, "+")))
}
