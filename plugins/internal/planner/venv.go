package planner

import (
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/errand/errand/plugins/internal/planner/disk"
	"github.com/errand/errand/plugins/internal/planner/programs"
	"github.com/errand/errand/sdk"
)

// activate plans `source VENV/bin/activate` for a Python environment, and reports
// whether args are that. The run needs a rule, since from then on `python` is a
// file of that environment. The rest of the command is followed as usual,
// provided that the script does only what venv, virtualenv and uv put in it.
func (p *planner) activate(args []arg, s *state) bool {
	if len(args) != 2 || args[1].Unknown || !strings.HasSuffix(args[1].Text, "bin/activate") {
		return false
	}
	file := disk.Join(s.dir(), args[1].Text)
	bin := strings.TrimSuffix(file, "/activate")
	venv, ok := p.disk.Target(bin+"/..", false)
	if !ok || p.disk.Lstat(disk.Join(venv, "pyvenv.cfg")) == nil {
		return false
	}
	text, ok := p.disk.ReadFile(file)
	check := activationCheck{isVenv: func(dir string) bool { return filepath.IsAbs(dir) && p.sameFolder(dir, venv) }}
	if !ok || !check.passes(text) || p.shadowsPrograms(bin) {
		return false
	}
	run := programs.Run([]arg{programs.Known("source"), args[1]}, false)
	if !args[0].Is("source") {
		run.Written = programs.Run(args, false).Words
	}
	p.Add(run)
	p.Add(sdk.Read(file))
	for _, name := range check.programs {
		p.harmless([]arg{programs.Known(name), programs.Unknown("...")})
	}
	p.filesRead = append(p.filesRead, file)
	p.venvFolders = append(p.venvFolders, bin)
	for _, v := range s.variables {
		if isActivationVariable(v.name) {
			// The script would use this value, or replace it.
			p.unanalyzed("the variable %s may change what %s does", v.name, args[1].Text)
		}
	}
	return true
}

// shadowsPrograms reports whether a folder that goes first on PATH has a program
// such as ls or git, which rules allow for what the system's own does.
func (p *planner) shadowsPrograms(bin string) bool {
	shadows := false
	complete := p.disk.Walk(bin, func(name string, _ fs.DirEntry) bool {
		shadows = shadows || programs.IsSystemProgram(name) || name == "cygpath"
		return false
	})
	return shadows || !complete
}

// activationCheck decides whether a script is an ordinary activation script.
type activationCheck struct {
	isVenv func(dir string) bool
	text   string
	// programs are those that the script may start.
	programs []string
}

// activationVariables are those that such a script uses, beside those that save an old value.
const activationVariables = ` PATH PS1 PYTHONHOME PKG_CONFIG_PATH TCL_LIBRARY TK_LIBRARY VIRTUAL_ENV VIRTUAL_ENV_PROMPT psvar
 SCRIPT_PATH CURRENT_PATH CURRENT_DIR VIRTUAL_ENV_DISABLE_PROMPT
`

func isActivationVariable(name string) bool {
	return listed(activationVariables, name) || strings.HasPrefix(name, "_OLD_") && syntax.ValidName(name)
}

func (a *activationCheck) passes(text string) bool {
	// These stand in branches for zsh and ksh, and do not parse as Bash.
	a.text = strings.NewReplacer("${(%):-%x}", "${BASH_SOURCE[0]}", "${.sh.file}", "${BASH_SOURCE[0]}").Replace(text)
	if len(text) > 16<<10 || strings.ContainsAny(text, "\r\x00") || strings.Contains(text, "\\\n") {
		return false
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(a.text), "")
	if err != nil {
		return false
	}
	ordinary := true
	syntax.Walk(file, func(node syntax.Node) bool {
		ordinary = ordinary && a.allows(node)
		return ordinary
	})
	return ordinary
}

// unquoted returns a node's source without its quotes.
func (a *activationCheck) unquoted(node syntax.Node) string {
	return strings.NewReplacer(`"`, "", "'", "").Replace(a.text[node.Pos().Offset():node.End().Offset()])
}

func (a *activationCheck) allows(node syntax.Node) bool {
	switch node := node.(type) {
	case nil, *syntax.File, *syntax.Stmt, *syntax.Block, *syntax.Subshell, *syntax.BinaryCmd, *syntax.IfClause,
		*syntax.CaseClause, *syntax.CaseItem, *syntax.Word, *syntax.DblQuoted, *syntax.CmdSubst:
		return true
	case *syntax.Lit:
		// With a subscript in a value, `[ -v` would run code.
		return node.Value == "[" || !strings.ContainsAny(node.Value, "[`")
	case *syntax.SglQuoted:
		return !node.Dollar && !strings.ContainsAny(node.Value, "[`")
	case *syntax.FuncDecl:
		return node.Name.Value == "deactivate" || node.Name.Value == "pydoc"
	case *syntax.Redirect:
		return node.Word.Lit() == "/dev/null" || node.Op == syntax.DplOut && isNumber(node.Word.Lit())
	case *syntax.ParamExp:
		return allowsActivationParameter(node)
	case *syntax.DeclClause:
		return node.Variant.Value == "export"
	case *syntax.Assign:
		return node.Name != nil && isActivationVariable(node.Name.Value) && !node.Append && isNumberOrAbsent(node.Index) &&
			(node.Naked || node.Value != nil && a.allowsValue(node.Name.Value, a.unquoted(node.Value)))
	case *syntax.CallExpr:
		return len(node.Args) == 0 || len(node.Assigns) == 0 && a.allowsCommand(node)
	}
	return false
}

func isNumberOrAbsent(index syntax.ArithmExpr) bool {
	word, ok := index.(*syntax.Word)
	return index == nil || ok && isNumber(word.Lit())
}

func allowsActivationParameter(param *syntax.ParamExp) bool {
	if param.Param == nil || param.Excl || param.Slice != nil || param.Repl != nil || !isNumberOrAbsent(param.Index) {
		return false
	}
	operators := []syntax.ParExpOperator{syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AlternateUnset, syntax.AlternateUnsetOrNull}
	if param.Exp != nil && !slices.Contains(operators, param.Exp.Op) {
		return false
	}
	name := param.Param.Value
	return isActivationVariable(name) || listed(" 0 1 @ BASH BASH_SOURCE BASH_VERSION ZSH_VERSION KSH_VERSION OSTYPE ", name)
}

// allowsValue checks the variables that decide what comes first on PATH.
func (a *activationCheck) allowsValue(name, text string) bool {
	switch name {
	case "PATH":
		return slices.Contains([]string{"$VIRTUAL_ENV/bin:$PATH", "$_OLD_VIRTUAL_PATH", "${_OLD_VIRTUAL_PATH:-}"}, text)
	case "_OLD_VIRTUAL_PATH":
		return text == "$PATH"
	case "SCRIPT_PATH":
		return text == "${BASH_SOURCE[0]}"
	case "CURRENT_PATH":
		return text == "$(realpath ${BASH_SOURCE[0]})"
	case "CURRENT_DIR":
		return text == "$(dirname ${CURRENT_PATH})"
	case "VIRTUAL_ENV":
		if converted, ok := strings.CutPrefix(text, "$(cygpath "); ok {
			text = strings.TrimSuffix(strings.TrimPrefix(converted, "-u "), ")")
		}
		found := []string{"$VIRTUAL_ENV", "$(realpath ${CURRENT_DIR}/../)", "$(dirname -- $(dirname -- $(realpath -- $SCRIPT_PATH)))"}
		return slices.Contains(found, text) || !strings.Contains(text, "$") && a.isVenv(text)
	}
	return true
}

func (a *activationCheck) allowsCommand(call *syntax.CallExpr) bool {
	switch name := call.Args[0].Lit(); name {
	case "uname", "basename", "dirname", "realpath", "cygpath":
		a.programs = append(a.programs, name)
		return true
	case "[", "true", "echo", "exit", "return", "deactivate":
		return true
	case "unset":
		return !slices.ContainsFunc(call.Args[1:], func(word *syntax.Word) bool {
			name := word.Lit()
			return name == "PATH" || !isActivationVariable(name) && !listed(" -f pydoc deactivate ", name)
		})
	}
	return slices.Contains([]string{
		"hash -r", "alias pydoc", "unalias pydoc", "python -m pydoc $@", "command -v cygpath", "$(command -v cygpath &> /dev/null)",
	}, a.unquoted(call))
}
