// Package picture makes an image fit for the APIs of language models. One that
// they reject stays in the conversation, and fails every later request too.
package picture

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/gif" // registers its decoder
	"image/jpeg"
	"image/png"
	"math"

	"golang.org/x/image/draw"
	_ "golang.org/x/image/webp" // registers its decoder
)

const (
	// MaxBytes comes to 5 MB in base64.
	MaxBytes = 3_750_000
	// MaxSide is the longest side that the APIs take, in pixels.
	MaxSide = 8000
	// maxPixels bounds the memory that decoding takes.
	maxPixels = 64_000_000
	// shrunkPixels is more than a model sees: the APIs scale an image down further.
	shrunkPixels = 4_000_000
)

// ErrTooLarge means that an image has too many pixels to be decoded.
var ErrTooLarge = errors.New("it has more than 64 million pixels")

// Picture is an encoded image.
type Picture struct {
	MediaType string
	Data      []byte
	// Size is that of Data in pixels, and Original that of the file.
	Size, Original image.Point
}

// Fit returns an image as it is, or a smaller copy if it is past a limit. It
// fails for one that does not decode.
func Fit(data []byte) (Picture, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil {
		return Picture{}, err
	}
	size := image.Pt(config.Width, config.Height)
	pixels := float64(size.X) * float64(size.Y)
	if pixels > maxPixels {
		return Picture{}, ErrTooLarge
	}
	decoded, _, err := image.Decode(bytes.NewReader(data))
	if err != nil {
		return Picture{}, err
	}
	if pixels == 0 {
		return Picture{}, fmt.Errorf("it has %d by %d pixels", size.X, size.Y)
	}
	p := Picture{MediaType: "image/" + format, Data: data, Size: size, Original: size}
	scale := min(1, MaxSide/float64(max(size.X, size.Y)), math.Sqrt(shrunkPixels/pixels))
	for ; len(p.Data) > MaxBytes || max(p.Size.X, p.Size.Y) > MaxSide; scale *= 0.7 {
		p.Size = image.Pt(max(1, int(float64(size.X)*scale)), max(1, int(float64(size.Y)*scale)))
		if err := p.encode(decoded, format == "jpeg"); err != nil {
			return Picture{}, err
		}
	}
	return p, nil
}

// encode replaces Data with a copy of source that has the picture's Size.
func (p *Picture) encode(source image.Image, asJPEG bool) (err error) {
	scaled := image.NewRGBA(image.Rectangle{Max: p.Size})
	draw.ApproxBiLinear.Scale(scaled, scaled.Bounds(), source, source.Bounds(), draw.Src, nil)
	var out bytes.Buffer
	if asJPEG {
		p.MediaType, err = "image/jpeg", jpeg.Encode(&out, scaled, &jpeg.Options{Quality: 85})
	} else {
		p.MediaType, err = "image/png", png.Encode(&out, scaled)
	}
	p.Data = out.Bytes()
	return err
}
