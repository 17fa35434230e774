package folder

import "os"

// OpenRoot opens the folder at an absolute path as an [os.Root], for the
// operations that [Folder] lacks. Like [Open], it follows no link on the way.
func OpenRoot(path string) (*os.Root, error) {
	dir, err := Open(path)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	self, err := dir.Self()
	if err != nil {
		return nil, err
	}
	defer self.Close()
	want, err := self.Stat()
	if err != nil {
		return nil, err
	}

	// OpenRoot follows links, so what it opened is compared with what Open did.
	root, err := os.OpenRoot(path)
	if err != nil {
		return nil, err
	}
	got, err := root.Stat(".")
	if err == nil && !os.SameFile(want, got) {
		err = ErrLink
	}
	if err != nil {
		root.Close()
		return nil, err
	}
	return root, nil
}
