package files

import (
	"bytes"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"

	"github.com/margincheck/margincheck/internal/fail"
)

const saveAsCSV = "; save the table as CSV"

// foreign lists formats that are given by mistake, by their first bytes.
var foreign = []struct{ magic, what string }{
	{"\xd0\xcf\x11\xe0", "an Excel workbook" + saveAsCSV},
	{"PAR1\x15", "a Parquet file" + saveAsCSV},
	{"ARROW1", "an Arrow file" + saveAsCSV},
	{"\x89HDF", "an HDF5 file" + saveAsCSV},
	{"MATLAB 5.0 MAT", "a MATLAB file" + saveAsCSV},
	{"MATLAB 7.3 MAT", "a MATLAB file" + saveAsCSV},
	{"SQLite format 3", "an SQLite database" + saveAsCSV},
	{"\x80\x04\x95", "a Python pickle" + saveAsCSV},
	{"\x80\x05\x95", "a Python pickle" + saveAsCSV},
	{"\x93NUMPY", "a NumPy array, not text" + saveAsCSV},
	{"%PDF-", "a PDF document" + saveAsCSV},
	{"\x89PNG", "one image, not a data set"},
	{"\xff\xd8\xff", "one image, not a data set"},
	{"BZh91AY", "compressed with bzip2; unpack it first"},
	{"\xfd7zXZ", "compressed with xz; unpack it first"},
	{"\x28\xb5\x2f\xfd", "compressed with zstd; unpack it first"},
	{"<!DOCTYPE", "a web page, not the data; download the raw file"},
	{"<!doctype", "a web page, not the data; download the raw file"},
	{"<html", "a web page, not the data; download the raw file"},
	{"<?xml", "XML" + saveAsCSV},
	{`{"`, "JSON" + saveAsCSV},
	{"[{", "JSON" + saveAsCSV},
	{"[[", "JSON" + saveAsCSV},
}

// IsZip reports whether data starts like a zip archive.
func IsZip(data []byte) bool {
	return bytes.HasPrefix(data, []byte("PK\x03\x04")) || bytes.HasPrefix(data, []byte("PK\x05\x06"))
}

// ZipError says what to do with a zip archive that cannot be read as data.
func ZipError(data []byte) error {
	if bytes.Contains(data, []byte("xl/workbook")) || bytes.Contains(data, []byte("opendocument.spreadsheet")) {
		return fail.Invalid("this is a spreadsheet workbook (xlsx or ods)" + saveAsCSV)
	}
	return fail.Invalid("this is a zip archive; unpack it first")
}

// Text returns data as UTF-8 whose lines end in \n, with no byte order mark.
// It reads UTF-8, UTF-16 and Windows-1252 (which covers Latin-1), and refuses
// what is not text. It may overwrite data.
func Text(data []byte) ([]byte, error) {
	if IsZip(data) {
		return nil, ZipError(data)
	}
	start := bytes.TrimLeft(data, " \r\n")
	for _, f := range foreign {
		if bytes.HasPrefix(start, []byte(f.magic)) {
			return nil, fail.Invalid("this is %s", f.what)
		}
	}
	if enc := detectEncoding(data); enc != nil {
		var err error
		if data, err = enc.NewDecoder().Bytes(data); err != nil {
			return nil, fail.Invalid("cannot decode the text (%v); save it as UTF-8", err)
		}
	}
	data = bytes.TrimRight(bytes.TrimLeft(data, "\ufeff"), "\x1a") // DOS ends a file with Ctrl-Z.
	data = unixLines(data)
	if i := bytes.IndexByte(data, 0); i >= 0 {
		return nil, fail.Invalid("line %d: binary data where text was expected", 1+bytes.Count(data[:i], []byte("\n")))
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, fail.Invalid("the file is empty")
	}
	return data, nil
}

// detectEncoding returns nil for UTF-8.
func detectEncoding(data []byte) encoding.Encoding {
	wide := func(zero int) bool { // UTF-16 with no mark: ASCII with every other byte zero
		return len(data) >= 4 && data[zero] == 0 && data[zero+2] == 0 && data[1-zero] != 0 && data[3-zero] != 0
	}
	switch {
	case bytes.HasPrefix(data, []byte("\xff\xfe")) || wide(1):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)
	case bytes.HasPrefix(data, []byte("\xfe\xff")) || wide(0):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	case utf8.Valid(data):
		return nil
	}
	return charmap.Windows1252
}

// unixLines rewrites CR, CRLF and the CRCRLF of Python's csv on Windows, in place.
func unixLines(data []byte) []byte {
	out := data[:0]
	for {
		line, rest, found := bytes.Cut(data, []byte("\r"))
		if !found && len(out) == 0 {
			return data
		}
		out = append(out, line...)
		if !found {
			return out
		}
		if !bytes.HasPrefix(rest, []byte("\n")) && !bytes.HasPrefix(rest, []byte("\r\n")) {
			out = append(out, '\n')
		}
		data = rest
	}
}
