# Building, testing and checking Rust code. A build script or a test runs the workspace's own code.

allow "rust" {
  run = [
    "cargo {build,b,check,c,test,t,run,r,bench,clippy,fix,fmt,doc,tree,metadata,version} *",
    "cargo nextest {run,list} *",
    "cargo {llvm-cov,machete,expand} *",
    "cargo {insta,miri} test *",
    "cargo deny check *",
    "cargo {audit,init}",
    "cargo init --{lib,bin}",
    "rustfmt *",
    "rustc --explain ?*",
    "rustup {show,--version}",
    "rust-analyzer",
  ]
}

allow "rust: sources of dependencies" {
  read = ["~/.cargo/{registry/src,git/checkouts}/**", "~/.rustup/toolchains/**"]
}

ask "rust: publishing" {
  run = [
    "cargo {publish,yank,owner,release} *",
    "cargo {workspaces,ws,xtask,make} {publish,deploy,release}* *",
    "{cargo-release,release-plz} *",
  ]
  reason = "It publishes a crate."
}

ask "rust: deleting the build" {
  run    = ["cargo clean *"]
  reason = "Undo does not cover ignored folders."
}

# No command prints Cargo's default index, so it is read from the program. That
# registry serves its crates from a host beside the index.
allow "rust: registries" {
  registries = [
    "RUSTC_BOOTSTRAP=1 cargo -Zunstable-options config get | grep -E '^(source[.].*[.]registry|registries[.].*[.]index) ='; env | grep '^CARGO_REGISTRIES_.*_INDEX='",
    "RUSTC_BOOTSTRAP=1 cargo -Zunstable-options config get | grep -q '^source.crates-io.replace-with' || LC_ALL=C grep -aoE 'sparse[+]https://index[.][a-z.]+/' \"$(rustup which cargo || command -v cargo)\" | sed 's|//index|//*|'",
  ]
}

sandbox {
  cache "cargo" {
    writable = ["{~/.cargo,$CARGO_HOME}/{registry,git}"]
  }
}
