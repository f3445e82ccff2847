package dataset

import (
	"bytes"
	"encoding/binary"
	"regexp"
	"strconv"
	"strings"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files/table"
)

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
