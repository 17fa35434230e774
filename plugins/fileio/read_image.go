package fileio

import (
	"bytes"
	"errors"
	"fmt"
	"io"

	"github.com/errand/errand/plugins/fileio/internal/picture"
	"github.com/errand/errand/sdk"
)

const maxImage = 32 << 20

func (in *readInput) readImage(file io.ReaderAt, size int64) (readOutput, error) {
	if size > maxImage {
		return readOutput{}, sdk.Errorf(sdk.CodeTooLarge, "%s is an image of %d bytes, and the limit is %d MiB; read a smaller copy", in.target, size, maxImage>>20)
	}
	data, err := io.ReadAll(io.NewSectionReader(file, 0, maxImage))
	if err != nil {
		return readOutput{}, err
	}
	fitted, err := picture.Fit(data)
	if errors.Is(err, picture.ErrTooLarge) {
		return readOutput{}, sdk.Errorf(sdk.CodeTooLarge, "%s is too large an image: %v; read a smaller copy", in.target, err)
	}
	if err != nil {
		return readOutput{}, sdk.Errorf(sdk.CodeInvalidArgument, "%s is an image that is damaged, cut short or of an unsupported kind (%v); make it again, or convert it to PNG", in.target, err)
	}
	note := fmt.Sprintf("The file is an image of %dx%d pixels, which comes with this result over MCP", fitted.Original.X, fitted.Original.Y)
	if !bytes.Equal(fitted.Data, data) {
		note += fmt.Sprintf(", shrunk to %dx%d", fitted.Size.X, fitted.Size.Y)
	}
	return readOutput{Version: versionOf(data), MediaType: fitted.MediaType, Note: note + ".", image: fitted.Data}, nil
}

// isPDF goes by the signature, since a PDF without compression looks like text.
func isPDF(file io.ReaderAt) bool {
	head := make([]byte, len("%PDF-1."))
	n, _ := file.ReadAt(head, 0) // the read of the text reports a failure
	return string(head[:n]) == "%PDF-1." || string(head[:n]) == "%PDF-2."
}

func (out readOutput) Images() []sdk.Image {
	if out.image == nil {
		return nil
	}
	return []sdk.Image{{MediaType: out.MediaType, Data: out.image}}
}
