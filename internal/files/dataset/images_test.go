package dataset

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func picture(asJPEG bool, width, height int, at func(x, y int) color.Color) string {
	img := image.NewRGBA(image.Rect(0, 0, width, height))
	for i := range width * height {
		img.Set(i%width, i/width, at(i%width, i/width))
	}
	var buf bytes.Buffer
	if asJPEG {
		jpeg.Encode(&buf, img, nil)
	} else {
		png.Encode(&buf, img)
	}
	return buf.String()
}

func red(_, _ int) color.Color { return color.RGBA{R: 255, A: 255} }

func TestImageFolder(t *testing.T) {
	root := t.TempDir()
	for name, contents := range map[string]string{
		"ill/a.PNG": picture(false, 2, 2, func(x, y int) color.Color { return color.Gray{uint8(10*x + 100*y)} }),
		"ill/b.png": picture(false, 64, 48,
			func(x, y int) color.Color { return color.Gray{uint8(200 * ((x + y) % 2))} }),
		"fine/c.jpg":   picture(true, 9, 17, red),
		"fine/._c.jpg": "resource fork",
		"README.txt":   "text",
	} {
		write(t, filepath.Join(root, name), contents)
	}
	d, err := Load(root, Options{ImageSize: 2})
	if err != nil {
		t.Fatal(err)
	}
	// Red has the grey level 0.299 × 255, and a fine chequer must average out.
	want := []float64{76.2, 76.2, 76.2, 76.2, 0, 10, 100, 110, 100, 100, 100, 100}
	if !cmp.Equal(d.X, want, cmpopts.EquateApprox(0, 1)) || !cmp.Equal(d.Class, []int{0, 1, 1}) || len(d.Notes) != 1 {
		t.Errorf("got %+v", d)
	}
}

func TestImageSplits(t *testing.T) {
	root := t.TempDir()
	for level, name := range []string{"train/a", "train/b", "Validation/a", "test/a", "test/b"} {
		write(t, filepath.Join(root, name, "x.png"),
			picture(false, 1, 1, func(_, _ int) color.Color { return color.Gray{uint8(level)} }))
	}
	for split, want := range map[string]Data{
		"":     {X: []float64{0, 1, 2, 3, 4}, Class: []int{0, 1, 0, 0, 1}},
		"test": {X: []float64{3, 4}, Class: []int{0, 1}},
	} {
		d, err := Load(root, Options{ImageSize: 1, Split: split})
		if err != nil || !cmp.Equal(d.X, want.X) || !cmp.Equal(d.Class, want.Class) ||
			strings.Contains(notes(d), "train, val, test") != (split == "") {
			t.Errorf("split %q: got %+v, %v", split, d, err)
		}
	}
	if _, err := Load(filepath.Join(root, "train"), Options{Split: "test"}); err == nil ||
		!strings.Contains(err.Error(), "no such split") {
		t.Errorf("a folder with no splits: got %v", err)
	}
}

func TestImageRefusals(t *testing.T) {
	good, photo := picture(false, 3, 3, red), picture(true, 3, 3, red)
	huge := []byte(good)
	copy(huge[16:], "\x00\x01\x00\x00\x00\x01\x00\x00")
	binary.BigEndian.PutUint32(huge[29:], crc32.ChecksumIEEE(huge[12:29]))
	for _, c := range []struct{ name, contents, want string }{
		{"b/x.png", string(huge), "65536 × 65536 pixels are past the limit"},
		{"b/x.png", good[:40], "x.png: cannot be decoded"},
		// arithmetic coding
		{"b/x.jpg", strings.Replace(photo, "\xff\xc0", "\xff\xc9", 1), "a kind of JPEG that is not read"},
		{"b/x.jpg", strings.Replace(photo, "\x08\x00\x03\x00\x03", "\x08\x00\x00\x00\x03", 1), "no size in the header"},
		{"train/b/x.png", good, "not directly in a class's sub-folder"},
		{"b/x.jpg", "version https://git-lfs.github.com/spec/v1\n", "Git LFS"},
		{"b/masks/x.png", good, "not directly in a class's sub-folder"},
		{"x.png", good, "not directly in a class's sub-folder"},
	} {
		root := t.TempDir()
		write(t, filepath.Join(root, "a/x.png"), good)
		write(t, filepath.Join(root, c.name), c.contents)
		if _, err := Load(root, Options{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("got %v, want %q", err, c.want)
		}
	}
}
