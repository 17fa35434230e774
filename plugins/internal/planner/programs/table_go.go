package programs

const (
	// goTool is how the go command and its kin parse their arguments.
	goTool = open | oneDash

	goBuildFlags   = "-a -n -v -x -race -msan -asan -cover -work -trimpath -buildvcs -modcacherw -linkshared -json -h -help "
	goBuildOptions = `-C=dir -p,-tags,-mod,-covermode,-coverpkg,-buildmode,-installsuffix= -ldflags,-gcflags=:script -pgo=source
		-modfile=source:inplace -overlay=names -exec,-toolexec,-vettool,-fixtool=shell:unsafe `
)

func goTools() []program {
	return []program{
		{names: "go", modes: oneDash, options: "-C=dir", subcommands: []program{
			{names: "build install generate", modes: goTool, operands: "source", plan: planGoBuild,
				flags: goBuildFlags, options: goBuildOptions + "-o=maywrite -run,-skip="},
			{names: "run", modes: goTool | ordered, operands: "source forward", plan: planGoBuild, flags: goBuildFlags, options: goBuildOptions},
			// -update is no flag of go, but the one that most tests with golden files define.
			{names: "test", modes: goTool | forwards, operands: "source", raw: true, plan: planGoTest,
				flags: goBuildFlags + "-c -short -failfast -benchmem -fullpath -update",
				options: goBuildOptions + `-run,-skip,-bench,-benchtime,-count,-cpu,-list,-parallel,-shuffle,-timeout,-vet=
					-fuzz,-fuzztime,-fuzzminimizetime,-blockprofilerate,-memprofilerate,-mutexprofilefraction=
					-o,-outputdir,-coverprofile,-cpuprofile,-memprofile,-blockprofile,-mutexprofile,-trace=maywrite`},
			{names: "vet", modes: goTool, operands: "source", plan: planGoBuild, options: goBuildOptions + "-c= -fix:inplace",
				flags: goBuildFlags + `-all -assign -atomic -bools -buildtag -composites -copylocks -errorsas -httpresponse -loopclosure
					-lostcancel -nilfunc -printf -shift -stdmethods -structtag -tests -unmarshal -unreachable -unsafeptr -unusedresult -diff`},
			{names: "list", modes: goTool, operands: "source", plan: planGoBuild, options: goBuildOptions + "-f=:replace",
				flags: goBuildFlags + "-m -u -e -deps -test -find -export -compiled -versions -retracted"},
			{names: "fmt fix", modes: goTool | inPlace, operands: "source", flags: "-n -x -diff", options: "-C=dir -mod= -fixtool=shell:unsafe"},
			{names: "doc", modes: goTool, operands: "source", flags: "-all -c -cmd -short -src -u", options: "-C=dir"},
			{names: "mod work", modes: goTool | inPlace | here, operands: "text source", flags: "-e -v -x -m -r -diff -json -vendor -fmt -print",
				options: "-C=dir -go,-compat,-require,-droprequire,-replace,-dropreplace,-module,-toolchain= -modfile=source:inplace -o=maywrite"},
			{names: "get", modes: goTool | inPlace, operands: "source", flags: "-d -t -u -v -x -tool", options: "-C=dir -tags= -modfile=source:inplace"},
			{names: "clean", modes: goTool | inPlace, operands: "source", flags: "-n -x -cache -testcache -fuzzcache", options: "-C=dir"},
			{names: "version", modes: goTool, operands: "source", flags: "-m -v -json"},
			{names: "env", modes: oneDash, operands: "text", flags: "-json -changed", options: "-C=dir -w,-u:unsafe"},
			{names: "tool+cover", modes: goTool, operands: "source", options: "-func,-html=source -mode,-var= -o=maywrite"},
			{names: "tool", modes: goTool | ordered, raw: true, plan: planInstalledTool},
		}},
		{names: "gofmt goimports gofumpt", modes: goTool | ordered, operands: "source", flags: "-d -e -l -s -v -h -extra -format-only",
			options: "-w:inplace -r,-local,-lang,-modpath= -srcdir=source -cpuprofile,-memprofile,-trace=maywrite"},
		{names: "staticcheck govulncheck", modes: goTool, operands: "source", flags: "-tests -test -json -list-checks -show-ignored -version",
			options: "-checks,-explain,-f,-fail,-go,-tags,-show,-format="},
		{names: "golangci-lint", modes: open | exact, operands: "text source",
			flags: `-hnv --verbose --new --fast --fast-only --tests --no-config --enable-all --disable-all --whole-files --show-stats --uniq-by-line
				--allow-parallel-runners --allow-serial-runners --print-issued-lines --print-linter-name --sort-results --diff --json --short`,
			options: `-E,--enable,-D,--disable,--enable-only,--default,-p,--presets,-j,--concurrency,--timeout,--build-tags,--color,--go,-e,--exclude=
				--max-issues-per-linter,--max-same-issues,--new-from-rev,--new-from-merge-base,--modules-download-mode,--issues-exit-code=
				--path-prefix,--path-mode,--skip-dirs,--exclude-dirs= -c,--config=config --new-from-patch=source --out-format=report --fix:inplace
				--output.text.path,--output.json.path,--output.tab.path,--output.checkstyle.path,--output.sarif.path,--output.junit-xml.path=maywrite`,
			plan: planLinter},
	}
}
