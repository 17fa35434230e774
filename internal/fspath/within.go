package fspath

// Within reports whether path is dir or lies below it. It compares names and
// follows no link.
func Within(path, dir string) bool {
	_, ok := Rel(path, dir)
	return ok
}
