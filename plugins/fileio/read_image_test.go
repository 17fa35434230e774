package fileio

import (
	"bytes"
	"encoding/base64"
	"image"
	"image/gif"
	"image/jpeg"
	"image/png"
	"math/rand/v2"
	"os"
	"testing"

	"github.com/errand/errand/plugins/fileio/internal/picture"
	"github.com/errand/errand/sdk"
)

func TestImages(t *testing.T) {
	f := start(t)
	small := image.NewGray(image.Rect(0, 0, 40, 30))
	var asPNG, asJPEG, asGIF bytes.Buffer
	f.must(png.Encode(&asPNG, small))
	f.must(jpeg.Encode(&asJPEG, small, nil))
	f.must(gif.Encode(&asGIF, small, nil))
	asWebP, err := base64.StdEncoding.DecodeString("UklGRhoAAABXRUJQVlA4TA0AAAAvAAAAEAcQERGIiP4HAA==")
	f.must(err)
	for mediaType, data := range map[string]string{
		"image/png": asPNG.String(), "image/jpeg": asJPEG.String(), "image/gif": asGIF.String(), "image/webp": string(asWebP),
	} {
		f.put("picture", data)
		result := f.Call("read_file", input{"file_path": "picture"})
		if len(result.Images) != 1 || result.Images[0].MediaType != mediaType || string(result.Images[0].Data) != data {
			t.Errorf("%s gave %v, %v", mediaType, result.Images, result.Err)
		}
		f.put("picture", data[:len(data)-8])
		f.fails("read_file", input{"file_path": "picture"}, sdk.CodeInvalidArgument, "cut short")
	}
	f.must(os.Truncate(f.put("picture", asPNG.String()), maxImage+1))
	f.fails("read_file", input{"file_path": "picture"}, sdk.CodeTooLarge, "32 MiB")
	f.put("notes.png", "GIF89a is a format\n")
	equal(t, "content", f.read(input{"file_path": "notes.png"}).Content, "GIF89a is a format\n")
	f.put("paper", "%PDF-1.4\n1 0 obj\n")
	f.fails("read_file", input{"file_path": "paper"}, sdk.CodeInvalidArgument, "PDF")
}

func TestAnImageThatModelsRejectIsShrunk(t *testing.T) {
	f := start(t)
	noise := image.NewNRGBA(image.Rect(0, 0, 1000, 1000))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix)
	for _, source := range []image.Image{image.NewGray(image.Rect(0, 0, 30, 9000)), noise} {
		var encoded bytes.Buffer
		f.must((&png.Encoder{CompressionLevel: png.NoCompression}).Encode(&encoded, source))
		f.put("picture", encoded.String())
		result := f.Call("read_file", input{"file_path": "picture"})
		contains(t, result.Text, "shrunk to")
		data := result.Images[0].Data
		config, err := png.DecodeConfig(bytes.NewReader(data))
		if err != nil || config.Height > picture.MaxSide || len(data) > picture.MaxBytes {
			t.Errorf("got %d bytes of %+v, %v", len(data), config, err)
		}
	}
}
