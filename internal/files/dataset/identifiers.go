package dataset

import (
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

// identifierName matches id as the first or last word of a name, and what programs call the number of a row.
var identifierName = regexp.MustCompile(
	`(?i:^id[\W_]|(?:^|[\W_])(?:id|idx)$|^(?:index|level_0|row[\W_]?(?:id|no|num|number)?)$)|[a-z\d](?:ID|Id)$`)

// refuseIdentifiers stops at the features that may only name the rows. Identifiers are often given out
// class by class, so that a learner can read the label from them.
func (s *source) refuseIdentifiers() error {
	var numbers, described []string
	for j, col := range s.columns {
		name := ""
		if s.names != nil {
			name = s.names[col]
		}
		if !s.kept[col] && s.mayIdentify(j, name) {
			numbers, described = append(numbers, strconv.Itoa(col+1)), append(described, table.Describe(col, name))
		}
	}
	if numbers == nil {
		return nil
	}
	list := strings.Join(numbers, ",")
	others := ""
	if len(numbers) > 1 {
		others = fmt.Sprintf(", as do %d more", len(numbers)-1)
	}
	err := fail.Invalid("%s: %s looks like an identifier%s, and could give the label away",
		s.path, described[0], others)
	return fail.Suggest(err, "to leave it out or to use it as a feature", "ignore "+list, "keep "+list)
}

// mayIdentify reports whether feature j holds whole numbers, and has the name or the values of an identifier.
func (d *Data) mayIdentify(j int, name string) bool {
	named := identifierName.MatchString(name)
	var values []float64
	seen := map[float64]bool{}
	for i := range d.Rows {
		v := d.Row(i)[j]
		if math.IsNaN(v) {
			continue
		}
		if v != math.Trunc(v) || seen[v] && !named {
			return false
		}
		seen[v], values = true, append(values, v)
	}
	n := len(values)
	if named || n < 10 {
		return named
	}
	// A measurement with k pairs of consecutive values would have no equal pair with probability exp(−k/2).
	consecutive := 0
	for _, v := range values {
		if seen[v+1] {
			consecutive++
		}
	}
	rising := slices.IsSorted(values)
	slices.Reverse(values)
	unnamedFirst := j == 0 && (name == "" && n >= 50 || name == "X") // R calls an index X.
	return consecutive >= min(n-1, 20) || rising || slices.IsSorted(values) || unnamedFirst
}
