# Keys, tokens and passwords. Commands still get the variables of their environment.

# Some npm packages come with a .env. It is public, and hiding it would keep `npm ci` from removing it.
deny "credentials" {
  read = [
    "**/{.env,.env.*,.dev.vars,.dev.vars.*}",
    "~/{.ssh,.gnupg,.aws,.azure,.kube,.password-store}/**",
    "~/.config/{gcloud,gh,glab-cli}/**",
    "~/{.netrc,.git-credentials,.config/git/credentials,.pgpass,.vault-token}",
    "~/{.npmrc,.pypirc,.cargo/credentials,.cargo/credentials.toml,.gem/credentials,.docker/config.json}",
    "~/{.claude/.credentials.json,.codex/auth.json,.gemini/oauth_creds.json}",
  ]
  write  = ["~/{.ssh,.gnupg,.aws}/**"]
  except = ["**/{.env,.dev.vars}{,.*}.{example,sample,template}", "**/node_modules/**/{.env,.env.*,.dev.vars,.dev.vars.*}"]
  reason = "Ask the operator for the value you need."
}

ask "credentials: replacing" {
  write  = ["**/{.env,.env.*,.dev.vars,.dev.vars.*}"]
  except = ["**/{.env,.dev.vars}{,.*}.{example,sample,template}", "**/node_modules/**/{.env,.env.*,.dev.vars,.dev.vars.*}"]
  reason = "The values there may have no other copy."
}

ask "credentials: printing" {
  run = ["git credential* *", "{gh,glab} auth token *", "{gh,glab} auth status * {-t*,-[!-]*t*,--show-token*} *"]
}
