package programs

const (
	ghOutput = "-R,--repo,--json,-q,--jq,--template= "
	// The letters that take a value in one subcommand and none in another are flags here.
	ghFlags = "-acdefimpsrtuvwABHlS "
)

func github() []program {
	return []program{
		{names: "gh glab", options: "-R,--repo=", subcommands: []program{
			{names: "api", modes: exact, operands: "text", plan: planGhAPI, flags: "-i --include --paginate --slurp --silent --verbose",
				options: "-X,--method,-H,--header,-f,--raw-field,-q,--jq,-t,--template,-p,--preview,--cache= -F,--field=:script --input=read --hostname=:unsafe"},
			{names: `pr+view pr+list pr+status pr+diff pr+checks issue+view issue+list issue+status run+view run+list run+watch workflow+view
				workflow+list repo+view repo+list release+view release+list label+list search`, modes: exact, operands: "text",
				flags: ghFlags + `-bj --comments --draft --patch --name-only --watch --required --fail-fast --log --log-failed --exit-status --verbose
					--all --yaml --compact --conflict-status --exclude-drafts --exclude-pre-releases --archived --source --fork --merged`,
				options: ghOutput + `-L,--limit,--state,--author,--assignee,--label,--base,--head,--search,--milestone,--mention,--app,--color,--interval=
					--branch,--workflow,--status,--event,--user,--commit,--created,--job,--attempt,--ref,--owner,--language,--topic,--visibility=
					--sort,--order,--filename,--extension,--match,--updated=`},
			{names: "pr issue", modes: open | exact, operands: "text",
				flags: ghFlags + `--draft --fill --fill-first --fill-verbose --dry-run --squash --merge --rebase --auto --admin --delete-branch --approve
					--comment --request-changes --edit-last --undo --yes --force --detach`,
				options: ghOutput + `-b,--body,--title,--base,--head,--label,--assignee,--reviewer,--milestone,--project,--subject,--reason,--branch=
					--add-label,--remove-label,--add-assignee,--remove-assignee,--add-reviewer,--remove-reviewer,--match-head-commit= -F,--body-file=read`},
			{names: "run+download release+download", modes: open | exact, plan: planGhDownload, flags: "--clobber --skip-existing",
				options: "-R,--repo,-n,--name,-p,--pattern,-A,--archive= -D,--dir=:target -O,--output=write"},
			{names: "release+create release+upload", modes: open | exact, operands: "text source",
				flags:   "-dp --draft --prerelease --generate-notes --latest --verify-tag --clobber",
				options: "-R,--repo,-t,--title,-n,--notes,--target= -F,--notes-file=read"},
			{names: "gist+create", modes: open | exact, operands: "read", flags: "-p --public", options: "-d,--desc,-f,--filename="},
			{names: "auth+status", modes: exact, operands: "text", flags: "-a --active", options: "-h,--hostname="},
		}},
	}
}
