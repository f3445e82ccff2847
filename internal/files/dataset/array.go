package dataset

import (
	"bytes"
	"encoding/binary"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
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

var (
	npyMagic = []byte("\x93NUMPY")

	npyType    = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([^'"]*)['"]|\[)`)
	npyFortran = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	npyShape   = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
	npyScalar  = regexp.MustCompile(`^[<>|=]?(?:b1|[iu][1248]|f[248]|[SU][1-9]\d{0,3})$`)
)

const maxAxes = 32 // as in NumPy 1

// parseNPY reads versions 1 to 3 of the format. The npyio package is not used
// here since it allocates whatever length a header claims, and panics on some
// damaged ones.
func parseNPY(data []byte) (*array, error) {
	damaged := fail.Invalid("the npy header is damaged or cut short")
	if len(data) < 12 || string(data[:6]) != string(npyMagic) {
		return nil, damaged
	}
	start, length := 10, int64(binary.LittleEndian.Uint16(data[8:]))
	switch version := data[6]; version {
	case 1:
	case 2, 3:
		start, length = 12, int64(binary.LittleEndian.Uint32(data[8:]))
	default:
		return nil, fail.Invalid("npy version %d is not one of 1, 2 and 3", version)
	}
	if length > int64(min(len(data)-start, 1<<16)) {
		return nil, damaged
	}
	header := string(data[start : start+int(length)])
	dtype := npyType.FindStringSubmatch(header)
	fortran := npyFortran.FindStringSubmatch(header)
	shape := npyShape.FindStringSubmatch(header)
	if dtype == nil || fortran == nil || shape == nil {
		return nil, damaged
	}
	a := &array{format: "npy", fortran: fortran[1] == "True", data: data[start+len(header):]}
	for field := range strings.FieldsFuncSeq(shape[1], func(r rune) bool { return r < '0' || r > '9' }) {
		n, err := strconv.Atoi(field)
		if err != nil || len(a.shape) == maxAxes {
			return nil, damaged
		}
		a.shape = append(a.shape, n)
	}
	return a, a.setType(dtype[1])
}

func (a *array) setType(dtype string) error {
	if !npyScalar.MatchString(dtype) {
		what := "the type " + table.Quote(dtype)
		if dtype == "" {
			what = "records"
		} else if strings.Contains(dtype, "O") {
			what = "pickled Python objects (a sparse matrix needs toarray() first)"
		}
		return fail.Invalid("the array holds %s; save it after astype(float), or astype(str) for labels", what)
	}
	a.order = binary.LittleEndian
	if dtype[0] == '>' {
		a.order = binary.BigEndian
	}
	dtype = strings.TrimLeft(dtype, "<>|=")
	a.kind = dtype[0]
	a.size, _ = strconv.Atoi(dtype[1:]) // digits, by npyScalar
	if a.kind == 'U' {
		a.size *= 4
	}
	return nil
}

// idxTypes maps the third byte of an idx file to NumPy's name for its type.
var idxTypes = map[byte]string{0x08: ">u1", 0x09: ">i1", 0x0b: ">i2", 0x0c: ">i4", 0x0d: ">f4", 0x0e: ">f8"}

// isArray reports whether data is an npy or idx file.
func isArray(data []byte) bool { return bytes.HasPrefix(data, npyMagic) || isIDX(data) }

func isIDX(data []byte) bool {
	return len(data) >= 4 && data[0] == 0 && data[1] == 0 && idxTypes[data[2]] != ""
}

// parseIDX reads MNIST's format: two zeros, the type, the number of axes, and their lengths.
func parseIDX(data []byte) (*array, error) {
	axes := int(data[3])
	if axes > maxAxes || len(data) < 4+4*axes {
		return nil, fail.Invalid("the idx header is damaged or cut short")
	}
	a := &array{format: "idx", data: data[4+4*axes:]}
	for i := range axes {
		a.shape = append(a.shape, int(binary.BigEndian.Uint32(data[4+4*i:])))
	}
	return a, a.setType(idxTypes[data[2]])
}
