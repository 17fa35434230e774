package programs

import (
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// findExpression is the expression of a find command, as far as it decides which
// files get to an action. A test that is not evaluated may go either way, so the
// files that it finds are all the real ones, and perhaps more.
type findExpression struct {
	root *findNode
	// maxDepth is -1 without a limit.
	minDepth, maxDepth int
	// depthFirst says that -prune has no effect.
	depthFirst bool
}

// findNode is an operator with its operands, or a primary.
type findNode struct {
	*findTerm
	left, right *findNode
}

// maxFindTerms bounds an expression that is evaluated for every file.
const maxFindTerms = 200

// parseFind returns the expression that terms make, if it is well formed.
func parseFind(terms []*findTerm) (findExpression, bool) {
	expr := findExpression{maxDepth: -1}
	if len(terms) > maxFindTerms {
		return expr, false
	}
	for _, term := range terms {
		var err error
		switch term.name {
		case "-mindepth":
			expr.minDepth, err = strconv.Atoi(term.value())
		case "-maxdepth":
			expr.maxDepth, err = strconv.Atoi(term.value())
		case "-depth", "-delete":
			expr.depthFirst = true
		}
		if err != nil {
			return expr, false
		}
	}
	parser := findParser{terms: terms}
	expr.root = parser.alternatives()
	return expr, !parser.failed && len(parser.terms) == 0
}

type findParser struct {
	terms  []*findTerm
	failed bool
}

func (p *findParser) next(names ...string) bool {
	return len(p.terms) > 0 && slices.Contains(names, p.terms[0].name)
}

func (p *findParser) accept(names ...string) bool {
	found := p.next(names...)
	if found {
		p.terms = p.terms[1:]
	}
	return found
}

func (p *findParser) alternatives() *findNode {
	node := p.sequence()
	for p.accept("-o", "-or") {
		node = &findNode{&findTerm{name: "-o"}, node, p.sequence()}
	}
	return node
}

func (p *findParser) sequence() *findNode {
	node := p.factor()
	for !p.failed && len(p.terms) > 0 && !p.next("-o", "-or", ")") {
		p.accept("-a", "-and")
		node = &findNode{&findTerm{name: "-a"}, node, p.factor()}
	}
	return node
}

func (p *findParser) factor() *findNode {
	switch {
	case len(p.terms) == 0, p.next(")", ",", "-o", "-or", "-a", "-and"):
		p.failed = true
		return nil
	case p.accept("!", "-not"):
		return &findNode{findTerm: &findTerm{name: "!"}, left: p.factor()}
	case p.accept("("):
		node := p.alternatives()
		if !p.accept(")") {
			p.failed = true
		}
		return node
	}
	node := &findNode{findTerm: p.terms[0]}
	p.terms = p.terms[1:]
	return node
}

// findFile is the evaluation of an expression for one file.
type findFile struct {
	path string
	kind fs.FileMode
	// anyBelow says that it stands for every file below the folder at path.
	anyBelow bool
	// vague says that implementations differ on its path and kind.
	vague bool
	// actions are the primaries of interest, and reached says that one may be run.
	actions []*findTerm
	reached bool
	pruned  bool
}

// evaluate returns the results that a node can have. With certain, it is sure to be evaluated.
func (f *findFile) evaluate(node *findNode, certain bool) (canPass, canFail bool) {
	switch node.name {
	case "!":
		canFail, canPass = f.evaluate(node.left, certain)
		return canPass, canFail
	case "-a":
		leftPass, leftFail := f.evaluate(node.left, certain)
		if !leftPass {
			return false, true
		}
		canPass, canFail = f.evaluate(node.right, certain && !leftFail)
		return canPass, canFail || leftFail
	case "-o":
		leftPass, leftFail := f.evaluate(node.left, certain)
		if !leftFail {
			return true, false
		}
		canPass, canFail = f.evaluate(node.right, certain && !leftPass)
		return canPass || leftPass, canFail
	case "-prune":
		f.pruned = f.pruned || certain
		return true, false
	case "-true", "-print", "-print0", "-mindepth", "-maxdepth":
		f.reached = f.reached || slices.Contains(f.actions, node.findTerm)
		return true, false
	}
	f.reached = f.reached || slices.Contains(f.actions, node.findTerm)
	passes, sure := f.test(node.findTerm)
	return passes || !sure, !passes || !sure
}

// test evaluates the primaries that go by a file's name and kind.
func (f *findFile) test(term *findTerm) (passes, sure bool) {
	pattern := term.value()
	if !hasOnlyStars(pattern) || f.vague || !utf8.ValidString(f.path) {
		return false, false
	}
	if f.anyBelow {
		return true, term.name == "-path" && strings.HasSuffix(pattern, "*") && matchStars(pattern, f.path+"/")
	}
	switch term.name {
	case "-name":
		return matchStars(pattern, path.Base(f.path)), true
	case "-iname":
		ascii := utf8.RuneCountInString(pattern+f.path) == len(pattern+f.path)
		return matchStars(strings.ToLower(pattern), strings.ToLower(path.Base(f.path))), ascii
	case "-path":
		return matchStars(pattern, f.path), true
	case "-type":
		kind, known := map[string]fs.FileMode{"f": 0, "d": fs.ModeDir, "l": fs.ModeSymlink}[pattern]
		return f.kind == kind, known
	}
	return false, false
}

// hasOnlyStars reports whether a pattern is one for [matchStars].
func hasOnlyStars(pattern string) bool {
	return pattern != "" && !strings.ContainsAny(pattern, `?[\`)
}

// matchStars matches a pattern in which only * is special, and crosses slashes.
func matchStars(pattern, text string) bool {
	pieces := strings.Split(pattern, "*")
	last := len(pieces) - 1
	text, ok := strings.CutPrefix(text, pieces[0])
	if last == 0 {
		return ok && text == ""
	}
	for _, piece := range pieces[1:last] {
		_, rest, found := strings.Cut(text, piece)
		text, ok = rest, ok && found
	}
	return ok && strings.HasSuffix(text, pieces[last])
}

// findNames returns the files for which find may run one of actions, as it spells them.
func (c *call) findNames(roots []Arg, terms, actions []*findTerm) ([]string, bool) {
	expr, ok := parseFind(terms)
	if !ok || c.has(follow) {
		return nil, false
	}
	var names []string
	// visit reports whether there may be more below the file.
	visit := func(file findFile, depth int) bool {
		file.actions = actions
		if depth >= expr.minDepth {
			file.evaluate(expr.root, true)
		}
		if file.reached {
			names = append(names, file.path)
		}
		if depth == expr.maxDepth || len(names) > MaxListed || file.pruned && !expr.depthFirst && !c.has(query) {
			return false
		}
		below := findFile{path: strings.TrimSuffix(file.path, "/"), anyBelow: true, vague: file.vague, actions: actions}
		below.evaluate(expr.root, true)
		return below.reached
	}
	for _, root := range roots {
		if root.Unknown || root.Text == "" {
			return nil, false
		}
		info := c.Disk().Lstat(c.join(root.Text))
		if info == nil {
			continue
		}
		// After a final slash, BSD's find puts another.
		slashed := strings.HasSuffix(root.Text, "/")
		vague := slashed && c.BSD() && slices.ContainsFunc(terms, func(term *findTerm) bool { return term.name == "-path" })
		top := findFile{path: root.Text, kind: info.Mode().Type(), vague: slashed || info.Mode().Type() == fs.ModeSymlink}
		if !visit(top, 0) && !top.vague {
			continue
		}
		complete := c.Disk().Walk(c.join(root.Text), func(rel string, entry fs.DirEntry) bool {
			file := findFile{path: strings.TrimSuffix(root.Text, "/") + "/" + rel, kind: entry.Type(), vague: vague}
			return visit(file, 1+strings.Count(rel, "/"))
		})
		if !complete {
			return nil, false
		}
	}
	return names, true
}
