package sandbox_test

import (
	"crypto/rand"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

func (s *scene) listen(network, address string) string {
	s.Helper()
	if network == "udp" || network == "unixgram" {
		conn, err := net.ListenPacket(network, address)
		if err != nil {
			s.Fatal(err)
		}
		s.Cleanup(func() { conn.Close() })
		return conn.LocalAddr().String()
	}
	listener, err := net.Listen(network, address)
	if err != nil {
		s.Fatal(err)
	}
	s.Cleanup(func() { listener.Close() })
	return listener.Addr().String()
}

func TestNetwork(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		connections := []string{"$PROBE tcp " + s.listen("tcp", "127.0.0.1:0"), "$PROBE udp " + s.listen("udp", "127.0.0.1:0")}
		s.blocked(connections...)
		s.blocked("$PROBE io_uring -")
		s.allowed("$PROBE interfaces -", "$PROBE pair -")
		s.spec.Network = true
		s.allowed(connections...)
		s.blocked("$PROBE io_uring -")
	})
}

func TestUnixSockets(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		s.spec.Network = true
		named := s.listen("unix", s.root+"/other/named")
		connections := []string{
			"$PROBE unix " + named,
			"$PROBE unix " + s.listen("unix", s.root+"/home/.ssh/socket"),
			"$PROBE unix " + s.listen("unix", s.root+"/work/socket"),
			"$PROBE unix " + s.listen("unix", "@errand-test-"+rand.Text()),
			"$PROBE datagram-pair " + s.listen("unixgram", s.root+"/other/datagrams"),
		}
		s.outside(strings.Join(connections, ";"))
		s.blocked(connections...)

		s.spec.Writable = append(s.spec.Writable, named)
		granted := []string{"$PROBE own-socket $TMPDIR/s", "$PROBE unix " + named}
		if s.abi >= 9 {
			s.allowed(granted...)
		} else {
			s.blocked(granted...)
		}
	})
}

func TestInNamespacesTheCommandsOwnSocketsWorkOnEveryKernel(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		inside, session := s.inNamespaces()
		inside.spec.Namespaces = true

		inside.allowed("$PROBE own-socket $TMPDIR/s", "$PROBE own-socket relative", "$PROBE own-socket @abstract", "$PROBE own-port 127.0.0.1:0")
		// A program such as tmux replaces the socket of a dead server only after this error.
		inside.allowed("$PROBE stale-socket stale")
		inside.want(inside.allowed("$PROBE unix stale || true"), "dial unix stale: connect: connection refused\n")
		inside.blocked(
			"$PROBE unix "+s.listen("unix", s.root+"/other/named"),
			"$PROBE unix "+s.listen("unix", s.root+"/work/socket"),
			"ln -s $R/other/named $TMPDIR/link; $PROBE unix $TMPDIR/link",
			"$PROBE datagram-pair "+s.listen("unixgram", s.root+"/other/datagrams"),
			"$PROBE unix "+string(session),
		)
	})
}

func TestOtherProcesses(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		bystander := exec.Command("sleep", "600")
		bystander.SysProcAttr = &unix.SysProcAttr{Setpgid: true}
		if err := bystander.Start(); err != nil {
			s.Fatal(err)
		}
		s.env = append(s.env, fmt.Sprint("P=", bystander.Process.Pid))
		s.blocked(
			"kill $P", "kill -- -$P", "kill -9 $PPID", "$PROBE pidfd-signal $P", "$PROBE trace $P", "$PROBE limit $P",
			"cat /proc/$P/environ", "cat /proc/$PPID/environ", "exec 5</proc/$P/mem",
		)
		s.want(s.allowed(
			"ulimit -c 0; timeout 0.01 sleep 600 || [ $? = 124 ]",
			"set -m; sleep 600 & kill -- -$!; wait $! || [ $? = 143 ]",
			"sleep 600 & kill -9 $!; wait $! 2>/dev/null || echo $?; kill -0 $! 2>&1 | grep -o 'No such process'",
		), "137\nNo such process\n")

		_ = bystander.Process.Signal(unix.SIGUSR1)
		if err := bystander.Wait(); err == nil || !strings.Contains(err.Error(), "user defined signal 1") {
			s.Errorf("the bystander ended with %v", err)
		}
	})
}

func TestNoPrivileges(t *testing.T) {
	onEachKernel(t, func(s *scene) {
		capabilities := "0000000000000000"
		if os.Geteuid() == 0 {
			capabilities = "000000000000041b"
		}
		s.want(s.allowed("grep -E '^(CapPrm|NoNewPrivs)' /proc/self/status"), "CapPrm:\t"+capabilities+"\nNoNewPrivs:\t1\n")
		// The broker's listener, for one, would let a command answer its own calls.
		s.want(s.allowed("ls /proc/$$/fd; :"), "0\n1\n2\n")
	})
}
