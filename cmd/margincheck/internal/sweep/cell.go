package sweep

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/margincheck/margincheck/cmd/margincheck/internal/report"
)

// Cell is one point of the grid.
type Cell struct {
	Params []Param // those of the grid, then the fixed ones
	Data   string  // the full name of the data file, if any

	axes     int
	identity identity
	typed    map[string]string // the name in the sweep file of each file that the cell reads, by its full name
}

// Param is one flag of a cell.
type Param struct {
	Name  string
	Value Value
	// Args holds the value's items, with the names of files made full. A formula's parameter has none.
	Args []string
}

// identity is all that decides a cell's result. Defaults are left to the
// version, so that a later build with more flags still finds these cells.
type identity struct {
	Command string              `json:"command"`
	Flags   map[string][]string `json:"flags"`
	Files   map[string]string   `json:"files,omitempty"` // SHA-256, by the name in the sweep file
	Build
}

func (id identity) key() string {
	data, _ := json.Marshal(id) // Strings always encode, and the keys of maps are sorted.
	return checksum(data)[:32]
}

func checksum(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// String names the cell by its place in the grid.
func (c Cell) String() string {
	if c.axes == 0 {
		return "the only cell"
	}
	var parts []string
	for _, p := range c.Params[:c.axes] {
		parts = append(parts, p.Name+"="+p.Value.String())
	}
	return strings.Join(parts, " ")
}

// place returns the cell's values of the keys of the grid.
func (c Cell) place() (fields report.Fields) {
	for _, p := range c.Params[:c.axes] {
		fields = append(fields, report.Field{Name: p.Name, Value: p.Value.shown})
	}
	return fields
}

// cell returns point number i of a grid of count points. It reads the files that the cell names.
func (f *File) cell(i, count int) (c Cell, err error) {
	c.axes, c.typed = len(f.Grid), map[string]string{}
	c.identity = identity{Command: f.Command, Flags: map[string][]string{}, Files: map[string]string{}}
	// use ties the cell to the contents of a file, and returns the file's full name.
	use := func(key, name string) string {
		full := f.locate(name)
		err = cmp.Or(err, f.addDigest(key, full))
		c.identity.Files[name], c.typed[full] = f.digests[full], name
		return full
	}
	if f.Data != "" {
		c.Data = use("file", f.Data)
	}
	stride := count
	for _, s := range f.settings() {
		stride /= len(s.Values)
		p := Param{Name: s.Name, Value: s.Values[i/stride%len(s.Values)]}
		c.identity.Flags[p.Name] = p.Value.Items()
		for _, item := range p.Value.Items() {
			if before, name, after, found := f.cutFileName(p.Name, item); found {
				item = before + use(p.Name, name) + after
			}
			p.Args = append(p.Args, item)
		}
		c.Params = append(c.Params, p)
	}
	c.bindParameters(f.kinds)
	return c, err
}

// Sets reports whether the sweep file gives this flag a value.
func (c Cell) Sets(name string) bool {
	return slices.ContainsFunc(c.Params, func(p Param) bool { return p.Name == name })
}

// schedulePrefix finds the start of a policy that is read from a file, after any name that it is given.
var schedulePrefix = regexp.MustCompile(`(?i)^([^=:]*=)?\s*schedule\s*:`)

// cutFileName finds the name of a file in an item of a flag.
func (f *File) cutFileName(flag, item string) (before, name, after string, found bool) {
	if f.kinds[flag] == "file" {
		return "", item, "", true
	}
	before = schedulePrefix.FindString(item)
	if flag != "policy" || before == "" {
		return "", "", "", false
	}
	name = item[len(before):]
	_, err := os.Stat(f.locate(name))
	if at := strings.LastIndex(name, "@"); at >= 0 && err != nil { // A file's own name may hold an @.
		name, after = name[:at], name[at:]
	}
	return before, name, after, true
}

// addDigest hashes the file that a key names, unless another cell has named it.
func (f *File) addDigest(key, path string) error {
	if f.digests[path] != "" {
		return nil
	}
	hash := sha256.New()
	if err := writeContents(hash, path, 0); err != nil {
		return f.Errorf(key, "%v", err)
	}
	f.digests[path] = hex.EncodeToString(hash.Sum(nil))
	return nil
}

// writeContents writes a file, or the names and contents of all under a folder.
func writeContents(w io.Writer, path string, depth int) error {
	const deepest = 4 // Images lie two levels down, and links may loop.
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return err
	case info.Mode().IsRegular():
		return copyFile(w, path)
	case !info.IsDir():
		return fmt.Errorf("%s must be a plain file, since a sweep reads it many times", path)
	case depth == deepest:
		return nil
	}
	entries, err := os.ReadDir(path)
	for _, entry := range entries {
		if err == nil && !strings.HasPrefix(entry.Name(), ".") {
			fmt.Fprintf(w, "%d%q", depth, entry.Name())
			err = writeContents(w, filepath.Join(path, entry.Name()), depth+1)
		}
	}
	return err
}

func copyFile(w io.Writer, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	_, err = io.Copy(w, file)
	return err
}

// withTypedNames gives each file in an outcome the name that it has in the sweep file,
// so that the outcome is the same wherever the sweep ran.
func (c Cell) withTypedNames(o Outcome) (renamed Outcome, _ error) {
	data, err := json.Marshal(o)
	if err != nil {
		return o, err
	}
	escaped := func(name string) string {
		quoted, _ := json.Marshal(name) // Strings always encode.
		return string(quoted[1 : len(quoted)-1])
	}
	var pairs []string
	for _, full := range slices.Backward(slices.Sorted(maps.Keys(c.typed))) { // One name may begin another.
		pairs = append(pairs, escaped(full), escaped(c.typed[full]))
	}
	err = json.Unmarshal([]byte(strings.NewReplacer(pairs...).Replace(string(data))), &renamed)
	return renamed, err
}
