package dataset

import (
	"bytes"
	"errors"
	"image"
	"image/jpeg"
	_ "image/png" // for image.Decode

	"golang.org/x/image/draw"

	"github.com/margincheck/margincheck/internal/fail"
	"github.com/margincheck/margincheck/internal/files"
)

// maxPixels is the limit on one image, before it is resized.
const maxPixels = 1 << 26

// readImage writes the grey levels, from 0 to 255, of the image stretched to a
// square. The filter widens with the scale, so shrinking averages all pixels.
func readImage(path string, side int, dst []float64) error {
	data, err := files.Read(path)
	if err != nil {
		return err
	}
	size, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return undecodable(err)
	}
	if size.Width == 0 || size.Height == 0 { // The decoder would give an empty image.
		return undecodable(jpeg.UnsupportedError("no size in the header"))
	}
	// Resizing holds side pixels for each row of the original.
	if int64(max(size.Width, side))*int64(size.Height) > maxPixels {
		return fail.Invalid("%d × %d pixels are past the limit of %d", size.Width, size.Height, maxPixels)
	}
	img, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return undecodable(err)
	}
	grey := image.NewGray16(image.Rect(0, 0, side, side))
	draw.BiLinear.Scale(grey, grey.Rect, img, img.Bounds(), draw.Src, nil)
	for i := range dst {
		dst[i] = float64(grey.Gray16At(i%side, i/side).Y) / 257
	}
	return nil
}

// undecodable never says that the image is damaged, since the decoders also refuse some valid ones.
func undecodable(err error) error {
	if _, unsupported := errors.AsType[jpeg.UnsupportedError](err); unsupported {
		return fail.Invalid("a kind of JPEG that is not read (%v); save it again as PNG or baseline JPEG", err)
	}
	return fail.Invalid("cannot be decoded as PNG or JPEG (%v); if other programs open it, save it again as PNG", err)
}
