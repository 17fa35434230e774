package doctor

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/dustin/go-humanize"

	"github.com/errand/errand/host/internal/app"
	"github.com/errand/errand/host/internal/record"
	"github.com/errand/errand/host/internal/state"
)

// stateFolder examines the state folder, and reports whether hosts can use it.
func (e *examination) stateFolder() bool {
	dir := e.Host.StateDir
	err := state.Ensure(dir)
	if err == nil {
		err = tryWriting(dir)
	}
	if err != nil {
		e.add(Problem, "state folder", err.Error(), "Make "+dir+" a folder that you own, on a disk with room, or set ERRAND_STATE_DIR to another.")
		return false
	}
	e.add(OK, "state folder", fmt.Sprintf("%s, %s", dir, humanize.IBytes(size(dir))), "")
	return true
}

func tryWriting(dir string) error {
	file, err := os.CreateTemp(dir, "doctor-")
	if err != nil {
		return err
	}
	_, err = file.WriteString("room")
	return errors.Join(err, file.Close(), os.Remove(file.Name()))
}

func size(dir string) (total uint64) {
	_ = filepath.WalkDir(dir+string(filepath.Separator), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			if info, err := entry.Info(); err == nil {
				total += uint64(info.Size())
			}
		}
		return nil // other hosts remove files meanwhile
	})
	return total
}

func (e *examination) record(ctx context.Context, host *app.Host) {
	fix := "Fix that, or stop every host and move record.db, record.db-wal, record.db-shm and record/ out of " +
		host.StateDir() + ", which starts an empty record."
	store, err := host.Record()
	if err != nil {
		e.add(Problem, "record", "no call can run, because none can be recorded: "+err.Error(), fix)
		return
	}
	var last []record.Row
	err = store.CheckIntegrity(ctx)
	if err == nil {
		last, err = store.List(ctx, record.Filter{Limit: 1})
	}
	switch {
	case err != nil:
		e.add(Problem, "record", err.Error(), fix)
	case len(last) == 0:
		e.add(OK, "record", "no calls yet", "")
	default:
		e.add(OK, "record", "the last call was at "+last[0].Time.Local().Format(time.DateTime), "")
	}
}
