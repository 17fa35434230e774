package fileio

import (
	"github.com/errand/errand/plugins/internal/charset"
	"github.com/errand/errand/sdk"
)

// namedEncoding returns the encoding that an input names, or nil if it names none.
func namedEncoding(name string) (*charset.Encoding, error) {
	if name == "" {
		return nil, nil
	}
	encoding, err := charset.Lookup(name)
	if err != nil {
		return nil, sdk.Errorf(sdk.CodeInvalidArgument, "%v", err)
	}
	return &encoding, nil
}

// guessNote tells a model that an encoding is only a guess. Otherwise it is empty.
func guessNote(encoding charset.Encoding) string {
	if !encoding.Guessed {
		return ""
	}
	return "The encoding " + encoding.Name + " is a guess; if the text looks wrong, name another with `encoding`."
}
