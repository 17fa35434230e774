package history

import "golang.org/x/sys/unix"

// birthOf reports false if the file system does not tell when a file was made.
func birthOf(path string) (b birth, known bool) {
	var stat unix.Statx_t
	err := unix.Statx(unix.AT_FDCWD, path, unix.AT_SYMLINK_NOFOLLOW, unix.STATX_BTIME|unix.STATX_NLINK, &stat)
	if err != nil || stat.Mask&unix.STATX_BTIME == 0 || stat.Btime.Sec == 0 {
		return birth{}, false
	}
	return birth{time: stat.Btime.Sec*1e9 + int64(stat.Btime.Nsec), links: stat.Nlink}, true
}

// fileClock returns a time that no file made from now on precedes. Files get
// their times from a clock that lags behind [time.Now].
func fileClock() int64 {
	var now unix.Timespec
	_ = unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) // zero precedes every file too
	return now.Nano()
}
