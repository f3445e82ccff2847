package dataset

import (
	"encoding/binary"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// An array is the contents of an npy or idx file. Its first axis is the rows,
// and the others are flattened with the last varying fastest.
type array struct {
	format      string
	name        string // for messages: the file, and the key in an npz file
	shape       []int
	rows, width int  // of the flattened array
	kind        byte // as in NumPy: b, i, u, f, or S and U for text
	size        int  // bytes in an element
	order       binary.ByteOrder
	fortran     bool
	data        []byte
}

func parseArray(data []byte) (*array, error) {
	parse := parseNPY
	if isIDX(data) {
		parse = parseIDX
	}
	a, err := parse(data)
	if err != nil {
		return nil, err
	}
	return a, a.measure()
}

// measure sets the rows and the width, once the shape is known to fit the limits and the data.
func (a *array) measure() error {
	if len(a.shape) == 0 || slices.Contains(a.shape, 0) {
		return fail.Invalid("an array of shape %v holds no rows of data", a.shape)
	}
	values := 1
	for _, n := range a.shape {
		if n < 0 || n > files.MaxValues/values {
			return fail.Invalid("the header gives the shape %v, which is past the limit of %d values",
				a.shape, files.MaxValues)
		}
		values *= n
	}
	if want := int64(values) * int64(a.size); want != int64(len(a.data)) {
		return fail.Invalid("the header gives the shape %v, which takes %d bytes, but %d follow; "+
			"the file is cut short or damaged", a.shape, want, len(a.data))
	}
	a.rows, a.width = a.shape[0], values/a.shape[0]
	return nil
}

// element returns the bytes at a row and a flattened column.
func (a *array) element(row, col int) []byte {
	i := row*a.width + col
	if a.fortran {
		i = 0
		for _, n := range slices.Backward(a.shape[1:]) {
			i, col = i*n+col%n, col/n
		}
		i = i*a.rows + row
	}
	return a.data[i*a.size : (i+1)*a.size]
}

func (a *array) number(b []byte) float64 {
	var bits uint64
	switch a.size {
	case 1:
		bits = uint64(b[0])
	case 2:
		bits = uint64(a.order.Uint16(b))
	case 4:
		bits = uint64(a.order.Uint32(b))
	default:
		bits = a.order.Uint64(b)
	}
	switch {
	case a.kind == 'i':
		spare := 64 - 8*a.size
		return float64(int64(bits<<spare) >> spare)
	case a.kind != 'f':
		return float64(bits)
	case a.size == 2:
		return halfFloat(uint16(bits))
	case a.size == 4:
		return float64(math.Float32frombits(uint32(bits)))
	}
	return math.Float64frombits(bits)
}

// halfFloat decodes IEEE binary16: a sign, 5 bits of exponent and 10 of fraction.
func halfFloat(bits uint16) float64 {
	sign, exp, frac := 1-2*float64(bits>>15), int(bits>>10&31), float64(bits&1023)
	switch {
	case exp == 0:
		return sign * math.Ldexp(frac, -24)
	case exp < 31:
		return sign * math.Ldexp(1024+frac, exp-25)
	case frac == 0:
		return math.Inf(int(sign))
	}
	return math.NaN()
}

// label returns an element as text.
func (a *array) label(row, col int) string {
	b := a.element(row, col)
	switch a.kind {
	case 'S':
		return strings.Trim(string(b), "\x00 ")
	case 'U':
		var text strings.Builder
		for code := range slices.Chunk(b, 4) {
			text.WriteRune(rune(a.order.Uint32(code)))
		}
		return strings.Trim(text.String(), "\x00 ")
	}
	return strconv.FormatFloat(a.number(b), 'g', -1, 64)
}
