//go:build !linux

package confine

// watcher is never made on this system, which has no namespaces to cover files in.
type watcher struct{}

func newWatcher() *watcher                    { return &watcher{} }
func (*watcher) close()                       {}
func (*watcher) add(string)                   {}
func (*watcher) addFile(string)               {}
func (*watcher) wait() bool                   { return false }
func (*watcher) touches(map[string]bool) bool { return false }
func (*watcher) take() []string               { return []string{"/"} }
