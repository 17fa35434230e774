package programs

const (
	npmFlags = `-sqadlpy --silent --quiet --verbose --json --color --workspaces --ws --include-workspace-root --if-present --offline --prefer-offline
		--audit --fund --progress --ignore-scripts --foreground-scripts --all --long --parseable --package-lock-only `
	npmOptions = `--loglevel,-w,--workspace,--depth,--omit,--include= -C,--prefix=dir
		--registry,--userconfig,--globalconfig,--cache,--script-shell,--node-options,--tag,--otp,--access=:unsafe `
	npmInstallFlags = `-DEOP --save --save-dev --save-exact --save-optional --save-prod --package-lock --legacy-peer-deps --dry-run --production
		--frozen-lockfile --lockfile-only --immutable --prod --dev --exact`

	pnpmFlags = `-srw --silent --recursive --workspace-root --parallel --sequential --stream --if-present --bail --color --aggregate-output
		--fail-if-no-match --offline --prefer-offline `
	pnpmOptions = "-F,--filter,--reporter,--loglevel,--workspace-concurrency= -C,--dir=dir "

	npxFlags   = "-qy --quiet --yes --no --no-install --offline --prefer-offline --silent --bun"
	npxOptions = "-p,--package=:fetches -c,--call=shell"
)

func nodeTools() []program {
	return []program{
		{names: "npm", flags: npmFlags, options: npmOptions, subcommands: []program{
			{names: "exec x", modes: launches, plan: planNpmExec, flags: npxFlags, options: npxOptions + " -w,--workspace="},
			{names: "test t start run run-script", modes: open | exact, operands: "forward", flags: npmFlags, options: npmOptions},
			{names: "ls list explain why outdated audit view info root prefix", modes: open | exact, operands: "text",
				flags: npmFlags + "-g --global --link --production", options: npmOptions + "--audit-level="},
			{names: "install i ci add uninstall update", modes: open | exact, flags: npmFlags + npmInstallFlags + " -g --global", options: npmOptions},
		}},
		{names: "npx bunx", modes: launches, plan: planNpx, flags: npxFlags, options: npxOptions},
		{names: "corepack", modes: launches, plan: planCorepack},
		{names: "pnpm", flags: pnpmFlags, options: pnpmOptions, otherSubcommand: planPackageScript, subcommands: []program{
			{names: "exec", modes: launches, plan: planLauncher, flags: pnpmFlags, options: pnpmOptions},
			{names: "dlx", modes: launches | fetches, plan: planLauncher, flags: "-s --silent", options: "--package="},
			{names: "run", modes: open | ordered | exact, operands: "forward", flags: pnpmFlags, options: pnpmOptions},
		}},
		{names: "yarn", flags: "-s --silent --offline --frozen-lockfile --non-interactive", options: "--cwd=dir --registry=:unsafe",
			otherSubcommand: planPackageScript, subcommands: []program{
				{names: "dlx", modes: launches | fetches, plan: planLauncher, flags: "-q --quiet", options: "-p,--package="},
				{names: "exec", modes: launches, plan: planYarnExec},
				{names: "run", modes: open | ordered | exact, operands: "forward", flags: "-sT --silent --top-level"},
			}},
		{names: "bun", flags: "-b --bun --silent", options: "-F,--filter= --cwd=dir -e,--eval,-p,--print=:unsafe", otherSubcommand: planPackageScript, subcommands: []program{
			{names: "x", modes: launches, plan: planNpx, flags: npxFlags, options: npxOptions},
			{names: "run", modes: open | ordered | exact, operands: "forward", flags: "-b --bun --silent --if-present --watch --hot", options: "-F,--filter= --cwd=dir"},
			{names: "test", modes: open | exact, operands: "source", flags: "-u --update-snapshots --bail --coverage --only --todo --watch --concurrent --randomize --dots --only-failures",
				options: `-t,--test-name-pattern,--timeout,--rerun-each,--reporter,--coverage-reporter,--seed= --preload=source --cwd=dir
					--reporter-outfile,--coverage-dir=maywrite`},
		}},
		{names: "node", modes: open | ordered | exact, raw: true, plan: planNode, operands: "source",
			flags: `-c --check --test --test-only --test-force-exit --test-update-snapshots --watch --no-warnings --enable-source-maps --trace-warnings
				--experimental-test-coverage --experimental-test-module-mocks --experimental-strip-types --experimental-transform-types --experimental-vm-modules`,
			options: `--test-name-pattern,--test-skip-pattern,--test-concurrency,--test-timeout,--test-shard,--test-isolation=
				-r,--require,--import,--loader,--test-reporter=config --env-file=read --test-reporter-destination=maywrite`},

		{names: "tsc vue-tsc", modes: open | oneDash | atFiles, operands: "source",
			flags: `-b -build -v -w -d -f -h -watch -noEmit -noEmitOnError -pretty -strict -skipLibCheck -incremental -composite -declaration
				-declarationMap -emitDeclarationOnly -sourceMap -esModuleInterop -allowJs -checkJs -isolatedModules -resolveJsonModule -force
				-noImplicitAny -strictNullChecks -noUnusedLocals -noUnusedParameters -noErrorTruncation -allowImportingTsExtensions -verbose -dry
				-clean -listFiles -listFilesOnly -explainFiles -showConfig -traceResolution -diagnostics -extendedDiagnostics -init`,
			options: `-t,-target,-m,-module,-moduleResolution,-lib,-jsx,-types= -p,-project,-rootDir,-baseUrl=source
				-outDir,-outFile,-declarationDir,-tsBuildInfoFile,-generateTrace=maywrite`},
		{names: "jest", modes: open | exact, operands: "source",
			flags: `-befiou --bail --ci --coverage --collectCoverage --cache --clearCache --colors --color --detectOpenHandles --expand --forceExit --json
				--findRelatedTests --lastCommit --listTests --logHeapUsage --noStackTrace --onlyChanged --onlyFailures --passWithNoTests --randomize
				--runInBand --runTestsByPath --showConfig --silent --updateSnapshot --verbose --watch --watchAll --watchman`,
			options: `-t,--testNamePattern,--testPathPattern,--testPathPatterns,--testPathIgnorePatterns,--testMatch,--testRegex,--testTimeout=
				-w,--maxWorkers,--maxConcurrency,--changedSince,--shard,--seed,--selectProjects,--collectCoverageFrom,--coverageReporters,--coverageProvider=
				-c,--config,--env,--testEnvironment,--reporters=config --rootDir,--roots,--projects=source --outputFile,--coverageDirectory,--cacheDirectory=maywrite`},
		{names: "vitest", modes: open | exact, operands: "source",
			flags: `-uw --run --watch --update --coverage --coverage.enabled --silent --globals --isolate --changed --passWithNoTests --allowOnly --color
				--typecheck --logHeapUsage --hideSkippedTests --file-parallelism --cache --json`,
			options: `-t,--testNamePattern,--project,--mode,--pool,--shard,--bail,--retry,--exclude,--testTimeout,--test-timeout,--hookTimeout,--maxWorkers=
				--coverage.reporter,--coverage.provider,--coverage.include= -c,--config,--reporter,--environment=config -r,--root,--dir=source
				--outputFile,--coverage.reportsDirectory=maywrite`},
		{names: "mocha", modes: open | exact, operands: "source",
			flags:   "-bcCipw --bail --color --colors --invert --parallel --watch --exit --recursive --forbid-only --full-trace --check-leaks --dry-run",
			options: "-g,--grep,-f,--fgrep,-t,--timeout,-s,--slow,-j,--jobs,--retries,--extension,--ignore,--exclude= -r,--require,-R,--reporter,--config=config --spec,--file=source"},
		{names: "playwright", modes: open | exact, operands: "text source",
			flags:   "-ux --headed --list --quiet --last-failed --only-changed --forbid-only --fully-parallel --pass-with-no-tests --update-snapshots --no-deps --with-deps",
			options: "-g,--grep,--grep-invert,--project,--timeout,--retries,--repeat-each,-j,--workers,--max-failures,--shard,--trace,--browser= -c,--config,--reporter=config --output=maywrite"},
		{names: "eslint", modes: open | exact, operands: "source",
			flags: `-v --cache --color --quiet --debug --fix-dry-run --stats --ignore --inline-config --error-on-unmatched-pattern --warn-ignored
				--report-unused-disable-directives --no-eslintrc --no-config-lookup --stdin`,
			options: `--ext,--max-warnings,--rule,--fix-type,--ignore-pattern,--cache-strategy,--global,--env,--stdin-filename,--concurrency=
				-c,--config,-f,--format=config --ignore-path,--print-config=source -o,--output-file,--cache-location=maywrite --fix:inplace`},
		// With a parser named, prettier prints files of any name.
		{names: "prettier", modes: open | exact, operands: "source",
			flags: `-cluv --check --list-different --ignore-unknown --cache --color --config --editorconfig --semi --single-quote --use-tabs
				--bracket-spacing --error-on-unmatched-pattern`,
			options: `--log-level,--loglevel,--print-width,--tab-width,--trailing-comma,--end-of-line,--prose-wrap,--arrow-parens,--stdin-filepath=
				--parser=:tree --config,--plugin=config --ignore-path,--find-config-path,--file-info=source --cache-location=maywrite -w,--write:inplace`},
		{names: "biome", modes: open | exact, operands: "text source", plan: planLinter, flags: "--changed --staged --verbose --unsafe --error-on-warnings --no-errors-on-unmatched",
			options: "--colors,--reporter,--max-diagnostics,--diagnostic-level,--since,--only,--skip= --config-path=config --write,--fix,--apply,--apply-unsafe:inplace"},
	}
}
