package layout

import (
	"go/ast"
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/errand/errand/internal/testkit"
)

// The header of an if or a switch may declare what it tests, as in
// `if err := f(); err != nil`. Any other statement there is easy to overlook,
// and no linter tells the two apart.
func TestHeadersDeclareOnlyWhatTheyTest(t *testing.T) {
	files := token.NewFileSet()
	for _, path := range goFiles(t) {
		file, err := parser.ParseFile(files, path, nil, parser.ParseComments)
		if err != nil {
			t.Fatal(err)
		}
		if ast.IsGenerated(file) {
			continue
		}
		for node := range ast.Preorder(file) {
			if !plainHeader(node) {
				t.Errorf("%s: give the statement in this header a line of its own", files.Position(node.Pos()))
			}
		}
	}
}

func plainHeader(node ast.Node) bool {
	switch s := node.(type) {
	case *ast.IfStmt:
		return s.Init == nil || declaresFor(s.Init, s.Cond)
	case *ast.SwitchStmt:
		return s.Init == nil || declaresFor(s.Init, s.Body) || s.Tag != nil && declaresFor(s.Init, s.Tag)
	}
	return true
}

// declaresFor reports whether the statement declares a variable that test uses.
func declaresFor(statement ast.Stmt, test ast.Node) bool {
	declaration, ok := statement.(*ast.AssignStmt)
	if !ok || declaration.Tok != token.DEFINE {
		return false
	}
	for node := range ast.Preorder(test) {
		used, ok := node.(*ast.Ident)
		if ok && slices.ContainsFunc(declaration.Lhs, func(e ast.Expr) bool { return e.(*ast.Ident).Name == used.Name }) {
			return true
		}
	}
	return false
}

func goFiles(t *testing.T) (paths []string) {
	t.Helper()
	root := testkit.Root()
	err := filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		name := entry.Name()
		if entry.IsDir() && path != root && (name == "testdata" || name == "node_modules" || strings.HasPrefix(name, ".")) {
			return filepath.SkipDir
		}
		if strings.HasSuffix(name, ".go") {
			paths = append(paths, path)
		}
		return nil
	})
	if err != nil || len(paths) == 0 {
		t.Fatalf("found %d Go files: %v", len(paths), err)
	}
	return paths
}
