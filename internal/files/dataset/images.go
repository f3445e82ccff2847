package dataset

import (
	"bytes"
	"cmp"
	"image"
	"image/jpeg"
	"image/png"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/image/draw"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
	"github.com/margincheck/margincheck/internal/files/table"
)

// MaxPixels is the limit on one image, before it is resized.
const MaxPixels = 1 << 26

// An imageFile lies in a folder, given relative to the root with slashes.
type imageFile struct{ path, folder string }

func openImages(root string, opts Options) (*source, error) {
	images, others, err := listImages(root)
	if err != nil {
		return nil, files.Named(root, err)
	}
	if len(images) == 0 {
		return nil, fail.Invalid("%s: no PNG or JPEG images; a folder needs one sub-folder of them for each class", root)
	}
	side := cmp.Or(opts.ImageSize, DefaultImageSize)
	s := &source{format: "images", rows: len(images), features: side * side}
	if len(others) > 0 {
		s.note("files skipped as not PNG or JPEG: %d, such as %s", len(others), table.Quote(others[0]))
	}
	if opts.Task != Unlabelled {
		if s.labels, err = folderLabels(images); err != nil {
			return nil, files.Named(root, err)
		}
	}
	s.read = func(row int, dst []float64) error {
		data, err := files.Read(images[row].path)
		if err == nil {
			err = readImage(data, side, dst)
		}
		if err != nil {
			return files.Named(images[row].path, err)
		}
		return nil
	}
	return s, nil
}

// listImages goes in order of name, and follows links to a depth that ends any cycle.
func listImages(root string) (images []imageFile, others []string, err error) {
	const maxDepth = 4
	var walk func(folder string, depth int) error
	walk = func(folder string, depth int) error {
		entries, err := os.ReadDir(filepath.Join(root, folder))
		if err != nil {
			return fail.Invalid("%w", err)
		}
		for _, e := range entries {
			name := filepath.Join(folder, e.Name())
			path := filepath.Join(root, name)
			switch {
			case strings.HasPrefix(e.Name(), "."), e.Name() == "__MACOSX", e.Name() == "Thumbs.db":
			case isFolder(path, e) && depth == maxDepth:
				return fail.Invalid("%s is more than %d folders deep", name, maxDepth)
			case isFolder(path, e):
				if err := walk(name, depth+1); err != nil {
					return err
				}
			case slices.Contains([]string{".png", ".jpg", ".jpeg"}, strings.ToLower(filepath.Ext(name))):
				images = append(images, imageFile{path, filepath.ToSlash(folder)})
			default:
				others = append(others, name)
			}
		}
		return nil
	}
	err = walk("", 0)
	return images, others, err
}

func isFolder(path string, e fs.DirEntry) bool {
	if e.Type()&fs.ModeSymlink == 0 {
		return e.IsDir()
	}
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}

// folderLabels refuses deeper folders: in train/cat the class is the inner
// name, and in cat/masks the files are not examples at all.
func folderLabels(images []imageFile) (*table.Labels, error) {
	var c table.Classifier
	for _, f := range images {
		if f.folder == "" || strings.Contains(f.folder, "/") {
			return nil, fail.Invalid("%s is not directly in a class's sub-folder; give the folder that has one sub-folder of images for each class", f.path)
		}
		if err := c.Add([]byte(f.folder)); err != nil {
			return nil, fail.Invalid("the folder %s cannot name a class: %w", table.Quote(f.folder), err)
		}
	}
	return new(c.Labels()), nil
}

// readImage writes the grey levels, from 0 to 255, of the image stretched to a
// square. The filter widens with the scale, so shrinking averages all pixels.
func readImage(data []byte, side int, dst []float64) error {
	measure, decode := jpeg.DecodeConfig, jpeg.Decode
	if bytes.HasPrefix(data, []byte("\x89PNG")) {
		measure, decode = png.DecodeConfig, png.Decode
	}
	size, err := measure(bytes.NewReader(data))
	if err != nil {
		return fail.Invalid("not a readable PNG or JPEG image (%v)", err)
	}
	// Resizing holds side pixels for each row of the original.
	if int64(max(size.Width, side))*int64(size.Height) > MaxPixels {
		return fail.Invalid("%d × %d pixels are past the limit of %d", size.Width, size.Height, MaxPixels)
	}
	img, err := decode(bytes.NewReader(data))
	if err != nil {
		return fail.Invalid("damaged image (%v)", err)
	}
	grey := image.NewGray16(image.Rect(0, 0, side, side))
	draw.BiLinear.Scale(grey, grey.Rect, img, img.Bounds(), draw.Src, nil)
	for i := range dst {
		dst[i] = float64(grey.Gray16At(i%side, i/side).Y) / 257
	}
	return nil
}
