package programs

const (
	// runner is a program that needs a rule, as does the command that it starts.
	runner = wraps | ordered | literal
	// wrapper is a runner that needs no rule of its own.
	wrapper = runner | harmless
)

// runners are programs that start a command. Their operands are the words before it.
func runners() []program {
	return []program{
		{names: "timeout gtimeout", modes: wrapper, plan: planRunner, operands: "text",
			options: "-k,--kill-after,-s,--signal= -v,--verbose,-f,--foreground,-p,--preserve-status"},
		{names: "nice", modes: wrapper, plan: planRunner, options: "-n,--adjustment= -0,-1,-2,-3,-4,-5,-6,-7,-8,-9"},
		{names: "time gtime", modes: wrapper, plan: planRunner,
			options: "-f,--format= -o,--output=write -p,--portability,-v,--verbose,-a,--append,-q,--quiet,-l,-h"},
		{names: "stdbuf", modes: wrapper, plan: planRunner, options: "-i,--input,-o,--output,-e,--error="},
		{names: "env", modes: wrapper, plan: planEnv, options: `-u,--unset=:exclude -C,--chdir=dir -0,--null,-v,--debug
			-i,--ignore-environment:unsafe -S,--split-string=:script:unsafe -a,--argv0,-P=:unsafe`},
		{names: "bash sh dash ash zsh ksh mksh fish csh tcsh", modes: wraps, raw: true, plan: planShell},

		{names: "sudo", modes: runner, plan: planSudo, options: `-u,--user,-g,--group,-p,--prompt,-C,-h,--host,-r,-t,-T,-U=
			-D,--chdir=dir -R,--chroot=:unsafe -e,--edit:unsafe -i,--login:script:unsafe -s,--shell:script --preserve-env=?
			-A,-b,-E,-H,--set-home,-k,-K,-n,--non-interactive,-P,-S,--stdin,-v,-l,-V`},
		{names: "doas", modes: runner, plan: planRunner, options: "-u= -n"},
		{names: "su runuser", modes: wraps | lenient, plan: planSu, options: "-c,--command,--session-command=shell -u,--user=:given -s,--shell,-g,-G,-w="},
		{names: "nohup command busybox toybox unbuffer chronic setarch linux32 linux64", modes: runner, plan: planRunner},
		{names: "setsid", modes: runner, plan: planRunner, options: "-f,--fork,-w,--wait,-c,--ctty"},
		{names: "ionice", modes: runner, plan: planRunner, options: "-c,--class,-n,--classdata= -t,--ignore"},
		{names: "taskset", modes: runner, plan: planRunner, operands: "text", options: "-c,--cpu-list,-a"},
		{names: "chrt", modes: runner, plan: planRunner, operands: "text", options: "-b,-f,-i,-o,-r,--batch,--fifo,--idle,--other,--rr"},
		{names: "caffeinate", modes: runner, plan: planRunner, options: "-d,-i,-m,-s,-u -t,-w="},
		{names: "xvfb-run", modes: runner, plan: planRunner, options: "-a,--auto-servernum -n,-s,--server-args="},
		{names: "strace ltrace", modes: runner, plan: planRunner, options: "-e,-p,-s,-P= -o=write -f,-c,-t,-T,-q,-v,-y,-r,-x"},
		{names: "valgrind", modes: wraps | lenient | ordered | exact, plan: planRunner, options: "--log-file=?write"},
		{names: "chroot", modes: runner | unsafe, plan: planRunner, operands: "list", options: "--userspec,--groups="},
		{names: "unshare nsenter fakeroot setpriv prlimit systemd-run pkexec", modes: runner | unsafe, plan: planRunner},
		{names: "flock", modes: runner, plan: planFlock, operands: "write",
			options: "-w,--wait,--timeout,-E= -n,--nonblock,-s,--shared,-x,-e,--exclusive,-o,--close,-F"},
		{names: "script", modes: literal | permutes, operands: "write", options: "-c,--command=shell -q,--quiet,-e,--return,-f,--flush,-a"},
		{names: "watch", modes: runner, plan: planWatch,
			options: "-n,--interval= -d,--differences=? -x,--exec:query -t,--no-title,-b,-c,--color,-e,-g,-p"},
		{names: "parallel", modes: runner | unsafe, plan: planWatch, options: "-j,--jobs,-n,-N,-I= -k,-0"},
		{names: "xargs", modes: runner, plan: planXargs, options: `-I,-J=:replace -i,--replace=?:replace -a,--arg-file=read
			-n,--max-args,-P,--max-procs,-L,-d,--delimiter,-s,--max-chars,-E= -l,--max-lines,-e,--eof=?
			-0,--null,-r,--no-run-if-empty,-t,--verbose,-x,--exit,-p,-o`},
	}
}
