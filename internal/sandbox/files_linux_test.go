package sandbox_test

import (
	"strings"
	"testing"

	"github.com/creack/pty"

	"github.com/errand/errand/internal/namespace"
)

const describeOutside = "cd $R; stat -c '%n %a %u %s %y %z' other other/* home home/config home/token home/.ssh home/.ssh/*"

func TestWrites(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		before := s.outside(describeOutside)
		s.allowed(
			"echo a >file; : >file; mkdir -p d/e; mv file d/e; ln d/e/file hard; ln -s d soft; mkfifo pipe; rm -r d hard soft pipe",
			"echo a >$R/cache/file; ln $R/cache/file linked; echo b >$TMPDIR/file; mv $TMPDIR/file moved",
			"echo a >/dev/null; echo b >/dev/stderr; head -c1 /dev/urandom /dev/zero >/dev/null; cat <(echo c) <<<d; ls /dev",
			"cat $R/other/file $R/home/config",
		)
		s.blocked(
			"echo a >$R/other/new", "echo a >>$R/other/file", "echo a >$R/home/config", "echo a >$R/tmp/new", "echo a >$TMPDIR/../new",
			"rm $R/other/file", "mkdir $R/other/dir", "mv $R/other/file .", "mv $R/work $R/elsewhere", "$PROBE truncate $R/other/file",
			"ln -s $R/other/file link; echo a >link", "ln $R/other/file taken", "mknod device c 1 3",
			"setsid -w sh -c 'echo a >$R/other/new'",
		)
		s.want(s.outside(describeOutside), before)
		// The supervisor that confined those is not confined itself.
		s.outside("echo a >$R/other/new; cat $R/home/token")
	})
}

func TestModesOwnersAndTimes(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		before := s.outside(describeOutside)
		s.want(s.allowed("touch f; chmod 751 f; chown $UID f; touch -d @1000.5 f; stat -c '%a %.1Y' f"), "751 1000.5\n")
		s.want(s.allowed("$PROBE fchmod f; $PROBE fchown f; $PROBE futimes f; stat -c '%a %X %.6Y' f"), "604 5 7.000009\n")
		s.want(s.allowed("mkdir -p a/b; cp -p f a/b; chmod -R 700 a; tar cf t a; tar xf t -C $TMPDIR; cd $TMPDIR; stat -c '%a %Y' a/b/f"), "700 7\n")
		s.want(s.allowed("ln -s $R/other/file link; touch -h -d @9 link; chown -h $UID link; stat -c %Y link"), "9\n")
		s.want(s.allowed("chmod 640 /proc/self/cwd/f; stat -c %a f"), "640\n")
		s.allowed("touch /dev/null", "exec 5>gone; rm gone; chmod 600 /dev/fd/5", "sed -i s/a/b/ f; install -m 700 f $R/cache/f")
		if output, _ := s.inside("touch -h missing"); !strings.Contains(output, "No such file") {
			s.Errorf("a missing file gave %q", output)
		}
		s.blocked(
			"chmod 777 $R/other/file", "chmod 0 $R/home/config", "chmod 777 $R/home/.ssh/key", "chmod 777 link", "chmod 777 ../other",
			"chown $UID $R/other/file", "touch $R/other/file", "cd $R/other; touch -d @1 file", "chmod 777 /dev/fd/5 5<$R/other/file",
			"$PROBE fchmod $R/other/file", "$PROBE fchown $R/other/file", "$PROBE futimes $R/other/file", "$PROBE xattr $R/other/file",
		)
		s.want(s.outside(describeOutside), before)
	})
}

func TestHidden(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		s.outside("cd $R/home; mkdir real; echo secret >real/key; ln -s real linked; ln token second-name; echo open >notes")
		s.spec.Hidden = append(s.spec.Hidden, s.root+"/home/linked", s.root+"/home/later/key")
		s.blocked(
			"cat ~/.ssh/key", "cat ~/token", "ls ~/.ssh", "cat ~/linked/key", "cat ~/real/key", "cat ~/second-name",
			"ln -s ~/token link; cat link", "ln ~/token hard", "cat /proc/self/root$R/home/token", "mv ~/.ssh .",
		)
		s.want(s.allowed("cat ~/notes"), "open\n")

		// What appears between commands is readable or hidden as it should be.
		s.outside("cd $R/home; echo new >fresh; mkdir later; echo secret >later/key; mv notes .ssh")
		s.want(s.allowed("cat ~/fresh"), "new\n")
		s.blocked("cat ~/later/key", "cat ~/.ssh/notes")
	})
}

// A thread is confined ahead for the next command, from what was true for the last.
func TestChangesBetweenCommandsCount(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		s.outside("mkdir $R/other/deep")
		s.spec.Writable = []string{s.root + "/other/deep/cache"}
		// Only a thread whose folders have rested a while is used at all.
		warm := func() { s.allowed("sleep 0.05", "sleep 0.05") }
		warm()
		s.outside("cd $R/other/deep; mv cache old; mkdir cache")
		s.blocked("touch $R/other/deep/old/file")
		warm()
		s.spec.Writable = nil
		s.blocked("touch $R/other/deep/cache/file")
		warm()
		s.spec.Hidden = append(s.spec.Hidden, s.root+"/other")
		s.blocked("cat $R/other/file")
		warm()
		s.outside("mv $R/home/config $R/other")
		s.blocked("cat $R/other/config")
	})
}

func TestWhatIsMountedBetweenCommandsIsReadable(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		inside, session := s.inNamespaces()
		// Rules are kept only while the folders above a hidden path rest, which the
		// temporary folder does not. The mount shows only in the test's namespace.
		inside.spec.Hidden = []string{"/etc/absent"}
		inside.allowed("cat /etc/passwd")
		if err := session.SetCovers([]namespace.Cover{{Path: "/etc/passwd", Kind: namespace.Replace, Content: "mounted"}}); err != nil {
			s.Fatal(err)
		}
		s.want(inside.allowed("cat /etc/passwd"), "mounted")
	})
}

func TestOtherTerminalsAreOutOfReach(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		master, tty, err := pty.Open()
		if err != nil {
			s.Fatal(err)
		}
		defer master.Close()
		defer tty.Close()
		s.blocked("exec 5<"+tty.Name(), "echo a >"+tty.Name())
	})
}

func TestReservedPathsCannotBeCreated(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		s.spec.Reserved = []string{s.spec.Workspace + "/.mcp.json", s.spec.Workspace + "/ci/jobs"}
		s.allowed("touch f .mcp.json5; mkdir -p d/jobs; touch d/.mcp.json; ln -s .mcp.json link")
		s.blocked(
			"echo a >.mcp.json", "cd d; touch ../.mcp.json", "echo a >link", "mv f .mcp.json", "ln f .mcp.json", "ln -s f .mcp.json",
			"mkdir .mcp.json", "mkfifo .mcp.json", "touch /proc/self/cwd/.mcp.json", "mv d ci", "ln -s d ci", "mkdir -p ci/jobs",
		)
		s.want(s.allowed("touch ci/other; ls -A . ci"), ".:\n.mcp.json5\nci\nd\nf\nlink\n\nci:\nother\n")
	})
}

func TestAReservedPathCannotBeSwappedIntoPlace(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		s.spec.Reserved = []string{s.spec.Workspace + "/ci/jobs"}
		s.allowed("mkdir -p ci d/jobs e", "$PROBE exchange d:e", "$PROBE exchange d:e")
		s.blocked("$PROBE exchange d:ci", "$PROBE exchange ci:d")
	})
}

// On another file system than Btrfs, these would fail as unknown.
func TestBtrfsSubvolumesCannotBeMadeOrChanged(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		const snapshot, create, destroy, setFlags = "0x50009417", "0x5000940e", "0x5000940f", "0x4008941a"
		for _, request := range []string{snapshot, create, destroy, setFlags} {
			s.blocked("$PROBE ioctl " + request)
		}
	})
}
