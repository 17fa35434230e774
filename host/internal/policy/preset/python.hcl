# Testing and checking Python code. A test runs the workspace's own code.

allow "python: tools" {
  run = [
    "{,.venv/bin/,./.venv/bin/,venv/bin/,./venv/bin/}{pytest,mypy,pyright,basedpyright,ruff,black,isort,flake8,pylint,tox,nox} *",
    "{,.venv/bin/,./.venv/bin/,venv/bin/,./venv/bin/}python{,3,3.*} -m {pytest,unittest,mypy,pyright,ruff,black,isort,flake8,pylint,tox,py_compile,compileall} *",
    "{,.venv/bin/,./.venv/bin/,venv/bin/,./venv/bin/}python{,3} -m pip {list,show,freeze,check} *",
    "{,.venv/bin/,./.venv/bin/,venv/bin/,./venv/bin/}pip{,3} {list,show,freeze,check} *",
    "{,.venv/bin/,./.venv/bin/,venv/bin/,./venv/bin/}python{,3} {--version,-V}",
    "python{,3} manage.py {test,check} *",
    "coverage run -m {pytest,unittest} *",
    "python{,3} -m coverage run -m {pytest,unittest} *",
    "coverage {report,combine} *",
    "{ty,pyrefly} check *",
    "hatch {test,fmt} *",
    "python{,3} -m venv {.venv,venv}",
    "python{,3} -m json.tool",
    "uv pip {list,show,freeze,check,tree} *",
    "{uv,poetry,pdm} {tree,show,check} *",
    "pyright-langserver --stdio",
  ]
}

# The command that a launcher starts needs a rule of its own.
allow "python: environments" {
  run = ["{uv,poetry,pdm,pipenv,hatch} run", "source {,*/}{.venv,venv}/bin/activate"]
}

allow "python: sources of dependencies" {
  read = [
    "{/usr,/usr/local,/opt/homebrew,~/.local}/lib/python3*/**",
    "~/{.pyenv/versions,.local/share/uv/python}/*/lib/**",
    "~/{.virtualenvs,.local/share/virtualenvs,.cache/pypoetry/virtualenvs}/*/lib/**",
    "/**/typeshed-fallback/{stdlib,stubs}/**/*.pyi", # pyright's, wherever it is installed
  ]
}

ask "python: publishing" {
  run = [
    "{twine,maturin,devpi} {upload,publish} *",
    "{uv,poetry,pdm,hatch,flit,rye} publish *",
    "{python*,uv,uvx,pipx} * {twine,twine[@=]*,setup.py} * upload *",
    "{python*,uv,uvx,pipx} * {poetry,pdm,hatch,flit,maturin} publish *",
    "{tox,nox} * {-e,-s,--session} *{publish,deploy,release,upload}* *",
    "{tox,nox} * {-e,-s,--session=}*{publish,deploy,release,upload}* *",
    "mkdocs gh-deploy *",
  ]
  reason = "It publishes a package."
}

# pip knows its default index, and the host of that index's files, only in its code.
allow "python: package indexes" {
  registries = [
    "{ python3 -m pip config list; env; cat ~/.config/uv/uv.toml; } | grep -E '^([a-z:.]*(extra-)?index-url|UV_[A-Z_]*INDEX[A-Z_]*|url) *='",
    "python3 -m pip config list | grep -q '[.]index-url=' || python3 -c 'from pip._internal.models.index import PyPI as i; print(i.simple_url, \"https://\" + i.file_storage_domain)'",
  ]
}

sandbox {
  cache "python3" {
    writable = ["{~/.cache,$XDG_CACHE_HOME}/pip", "$PIP_CACHE_DIR"]
  }
  cache "uv" {
    writable = ["{~/.cache,$XDG_CACHE_HOME}/uv", "$UV_CACHE_DIR"]
  }
  cache "poetry" {
    writable = ["{~/.cache,$XDG_CACHE_HOME}/pypoetry"]
  }
}
