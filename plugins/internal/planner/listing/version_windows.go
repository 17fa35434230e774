package listing

import "errors"

// versionOf fails, so that nothing is cached where Go does not give a file's time of change.
func versionOf(string) (version, error) { return version{}, errors.ErrUnsupported }
