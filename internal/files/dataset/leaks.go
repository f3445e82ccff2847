package dataset

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
)

var (
	// identifierName matches id as the first or last word of a name, what programs call the number of a row,
	// and what studies call the number of a person or a sample.
	identifierName = regexp.MustCompile(`(?i:^id[\W_]|(?:^|[\W_])(?:id|idx)$|^(?:index|level_0)$|` +
		`^(?:row|patient|subject|participant|sample)[\W_]?(?:id|no\.?|num|number)?$|` +
		`^(?:case|record)[\W_]?(?:no\.?|number)$)|[a-z\d](?:ID|Id)$`)
	// timeName matches true features that count up as an identifier does.
	timeName = regexp.MustCompile(`^(?i:year|month|week|day|hour|time|age)s?$`)
)

// leastEvidence is the number of rows, or of rows in a class, below which a pattern in the values may be chance.
const leastEvidence = 10

// refuseLeaks stops at the features that may give the label away: a copy of it, or an identifier,
// since those are often given out class by class.
func (s *source) refuseLeaks() error {
	if s.opts.Like != nil || !slices.Contains(formatsWithColumns, s.Format) {
		return nil
	}
	var err error
	var numbers []string
	rarest := 0
	if s.Class != nil {
		rarest = slices.Min(s.Counts())
	}
	for j, col := range s.columns {
		var suspicion string
		switch {
		case s.kept[col]:
			continue
		case rarest >= leastEvidence && s.copiesLabel(j):
			suspicion = "a copy of the labels"
		case s.mayIdentify(j, s.header.Name(col), rarest):
			suspicion = "an identifier"
		default:
			continue
		}
		numbers = append(numbers, strconv.Itoa(col+1))
		err = cmp.Or(err, fail.Invalid("%s: %s looks like %s, and could give the label away",
			s.path, s.header.Describe(col), suspicion))
	}
	if err == nil {
		return nil
	}
	if len(numbers) > 1 {
		err = fmt.Errorf("%w, as could %d more", err, len(numbers)-1)
	}
	list := strings.Join(numbers, ",")
	return fail.Suggest(err, "to leave it out or to use it as a feature", "ignore "+list, "keep "+list)
}

// copiesLabel reports whether feature j has one value in each class, and another in every other class.
func (d *Data) copiesLabel(j int) bool {
	valueOf, classOf := map[int]float64{}, map[float64]int{}
	for i, class := range d.Class {
		v := d.Row(i)[j]
		if _, seen := valueOf[class]; !seen {
			valueOf[class], classOf[v] = v, class
		}
		if valueOf[class] != v || len(classOf) < len(valueOf) {
			return false
		}
	}
	return true
}

// mayIdentify reports whether feature j holds whole numbers, and has the name or the values of an identifier.
func (d *Data) mayIdentify(j int, name string, rarest int) bool {
	named := identifierName.MatchString(name)
	rowOf := map[float64]int{}
	for i := range d.Rows {
		v := d.Row(i)[j]
		if math.IsNaN(v) {
			continue
		}
		if _, seen := rowOf[v]; v != math.Trunc(v) || seen && !named {
			return false
		}
		rowOf[v] = i
	}
	n := len(rowOf)
	if named || n < leastEvidence {
		return named
	}
	// R calls an index X. A table with no header often starts with an identifier.
	if j == 0 && (name == "X" || name == "" && n >= 50 && d.Format == "table") {
		return true
	}
	values := slices.Sorted(maps.Keys(rowOf))
	consecutive, changes := 0, 0
	for i, v := range values[1:] {
		if v == values[i]+1 {
			consecutive++
		}
		if d.Class != nil && d.Class[rowOf[v]] != d.Class[rowOf[values[i]]] {
			changes++
		}
	}
	// A measurement with k pairs of consecutive values would have no equal pair with probability exp(−k/2).
	counts := consecutive >= min(n-1, 20) && !timeName.MatchString(name)
	inBlocks := rarest >= leastEvidence && n == d.Rows && changes < len(d.ClassNames)+rarest/20
	return counts || inBlocks
}
