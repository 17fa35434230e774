package connect

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/errand/errand/host/internal/operate/connect/settings"
	"github.com/errand/errand/internal/plainjson"
)

// Codex skips a hook in silence unless the user's own file vouches for it, by its
// place and its content. A place is FILE:EVENT:GROUP:HOOK, with two indexes.

var codexTrustTable = settings.Path{"hooks", "state"}

type codexHook struct {
	// label is the event as Codex spells it in a hook's place and hash.
	event, label     string
	matcher, command string
}

func (h codexHook) edit() settings.Edit {
	return hookEdit(h.event, h.matcher, map[string]any{"command": h.command, "timeout": int(hookTimeout.Seconds())})
}

// trustEdit vouches for the hook in the file f.
func (h codexHook) trustEdit(f *file) settings.Edit {
	place := h.groupPlace(f, f.document.Index(h.edit())) + "0"
	return settings.Edit{Path: codexTrustPath(place), Value: map[string]any{"trusted_hash": h.hash()}}
}

// groupPlace returns the start of the places of one group's hooks.
func (h codexHook) groupPlace(f *file, group int) string {
	return fmt.Sprintf("%s:%s:%d:", f.path, h.label, group)
}

func codexTrustPath(place string) settings.Path { return append(slices.Clone(codexTrustTable), place) }

// hash is Codex's digest of a hook: that of its JSON, with defaults filled in and keys in order.
func (h codexHook) hash() string {
	identity := map[string]any{
		"event_name": h.label,
		"hooks":      []any{map[string]any{"type": "command", "command": h.command, "timeout": int(hookTimeout.Seconds()), "async": false}},
	}
	if h.matcher != "" {
		identity["matcher"] = h.matcher
	}
	text, _ := plainjson.Marshal(identity) // plain data always encodes
	return fmt.Sprintf("sha256:%x", sha256.Sum256(text))
}

// moveCodexTrust keeps the user's hooks trusted. When a hook of errand's is
// removed or replaced, those after it move up, and their trust has to follow.
func moveCodexTrust(s setup, files *fileSet) error {
	user, f := openCodexFiles(s, files)
	for _, hook := range codexHooks(s) {
		edit := hook.edit()
		if len(f.wanted) > 0 && f.document.Has(edit) {
			continue // it stays where it is
		}
		removed := 0
		for index, group := range f.document.List(edit.Path...) {
			var err error
			switch {
			case edit.Marks(group):
				removed++
				err = moveGroupTrust(user.document, hook.groupPlace(f, index), "")
			case removed > 0:
				err = moveGroupTrust(user.document, hook.groupPlace(f, index), hook.groupPlace(f, index-removed))
			}
			if err != nil {
				return fmt.Errorf("%s: %w", user.path, err)
			}
		}
	}
	return nil
}

// moveGroupTrust gives a new start to the places that start with from. If to is empty, it drops them.
func moveGroupTrust(document *settings.Document, from, to string) error {
	table, _ := document.Get(codexTrustTable...).(map[string]any)
	for _, place := range slices.Sorted(maps.Keys(table)) {
		hookIndex, found := strings.CutPrefix(place, from)
		if !found {
			continue
		}
		err := document.Remove(codexTrustPath(place))
		if err == nil && to != "" {
			err = document.Set(codexTrustPath(to+hookIndex), table[place])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
