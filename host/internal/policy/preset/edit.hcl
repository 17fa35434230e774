# Changing files in the workspace and in /tmp, and deleting what undo can bring back.

allow "edit: files" {
  write = ["**", "{,/private}/tmp/**"]
  read  = ["{,/private}/tmp/**"]
}

# Claude Code keeps these outside the workspace, and uses its file tools on them.
allow "edit: a client's notes" {
  write = ["~/.claude/{plans,projects/*/memory}/**"]
  read  = ["~/.claude/{plans,projects/*/memory}/**"]
}

allow "edit: a client's skills" {
  read = ["~/.{agents,claude,codex,gemini}/{skills,plugins/cache}/**"]
}

# The files that these write are judged as writes.
allow "edit: commands" {
  run = [
    "{mkdir,mktemp,touch,cp,mv,ln,tee,sed,patch,truncate,rm,rmdir,unlink} *",
    "{tar,zip,unzip,gzip,gunzip} *",
    "find * -delete *",
    "chmod {+x,u+x,a+x,-x,+w,u+w,[67][0145][0145],0[67][0145][0145]} *",
  ]
  except = ["find * -{execdir,ok,okdir} *"]
}

ask "edit: what undo cannot bring back" {
  unless_undoable = true
  run = [
    "{rm,unlink,shred,truncate} *",
    "find * -delete *",
    "{rsync,tar} * {--del*,--remove*} *",
    "zip * {-m*,-[!-]*m*,--mov*} *",
  ]
  write = ["**"]
}

# Which files these delete is not known beforehand.
ask "edit: deleting unseen" {
  run = [
    "{rimraf,del-cli,trash,trash-put} *",
    "{npx,bunx,pnpm,yarn} * {rimraf,del-cli}{,@*} *",
    "shx rm *",
    "{fd,fdfind} * {rm,unlink,shred} *",
  ]
  reason = "Use rm, so that errand can tell whether undo would bring the files back."
}

ask "edit: files that run code" {
  write = [
    "**/.{git,hg,svn,jj}/**",
    "**/{.mcp.json,.envrc}",
    "{.claude,.codex,.cursor,.gemini,.vscode,.idea,.devcontainer}/**",
    "{.githooks,.husky,.github/workflows}/**",
    "{.pre-commit-config.yaml,.gitlab-ci.yml,.npmrc,.yarnrc.yml}",
  ]
  reason = "Other programs run what these files say."
}

sandbox {
  writable = ["/tmp"]

  # Git cannot update these in the sandbox, so the list keeps to what runs code.
  # In an agent's folder nearly any file can: skills and subagents carry hooks.
  read_only = [
    ".mcp.json", ".claude", ".codex", ".gemini",
    ".vscode/settings.json", ".vscode/tasks.json", ".vscode/launch.json", ".vscode/mcp.json",
    ".cursor/mcp.json", ".cursor/hooks.json", ".cursor/hooks", ".cursor/cli.json",
    ".cursor/sandbox.json", ".cursor/environment.json", ".cursor/worktrees.json",
  ]
}
