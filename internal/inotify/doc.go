// Package inotify reads Linux's queue of changes to files.
//
// Its callers must know of every change that was made before they ask. fsnotify
// delivers events through a channel, and cannot say when it has delivered all.
package inotify
