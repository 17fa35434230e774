# A Python project: edit, test, lint and commit unasked; ask before installing.
# From the project's folder: errand --config PATH/python.hcl policy test

execution {
  enabled = true
}

agent "builder" {
  capabilities = ["local_execution", "file_read", "file_write", "search"]
}

policy {
  presets = ["inspect"]

  allow "edit and commit" {
    write = ["**"]
    run   = ["{mkdir,touch,cp,mv} *", "git {add,commit} *"]
  }
  allow "python" {
    run = [
      "{,.venv/bin/}{pytest,ruff,mypy} *",
      "{python,python3,.venv/bin/python} -m {pytest,unittest,mypy} *",
      "uv run {pytest,ruff,mypy} *",
    ]
  }
  ask "dependencies" {
    run   = ["{pip,pip3,uv,poetry} {install,add,sync} *", "python* -m pip *"]
    write = [".venv/**"]
  }
  ask "files that run code" {
    write = ["**/.git/**", ".github/workflows/**", ".mcp.json"]
  }
  deny "publish" {
    run    = ["twine *", "{uv,poetry} publish *"]
    reason = "Releases are the operator's."
  }
  deny "credentials" {
    read   = ["**/.env", "**/.env.*", "~/{.ssh,.aws}/**", "~/.pypirc"]
    except = ["**/.env.example"]
    reason = "Ask the operator for the value you need."
  }

  test "the everyday loop" {
    command = "ruff check . && python3 -m pytest -x tests/"
    expect  = "allow"
  }
  test "the virtual environment's own tools" {
    command = ".venv/bin/pytest -q"
    expect  = "allow"
  }
  test "arbitrary code" {
    command = "python3 -c 'import os'"
    expect  = "ask"
  }
  test "installing" {
    command = "python3 -m pip install requests"
    expect  = "ask"
  }
  test "publishing, past a wrapper" {
    command = "timeout 60 twine upload dist/x.whl"
    expect  = "deny"
  }
  test "a hook is not planted" {
    tool   = "write_file"
    input  = { file_path = ".git/hooks/pre-commit", content = "" }
    expect = "ask"
  }
}
