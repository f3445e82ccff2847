package main

import (
	"crypto/sha256"
	"fmt"
	"go/ast"
	"go/build"
	"go/parser"
	"go/token"
	"os"
	"path/filepath"
	"strings"
)

// source is a parsed file.
type source struct {
	path, text string
	tree       *ast.File
	lines      *token.File
}

func (s *source) offset(p token.Pos) int          { return s.lines.Offset(p) }
func (s *source) slice(from, to token.Pos) string { return s.text[s.offset(from):s.offset(to)] }
func (s *source) of(n ast.Node) string            { return s.slice(n.Pos(), n.End()) }

// mutant is a function with one change.
type mutant struct {
	id       int
	name     string // holds no line number, so that it outlasts edits elsewhere
	line     int
	file     *source
	function *ast.FuncDecl
	body     string
	group    int // the id of the first mutant of its function in the build
}

// receipt is the mutant's line in the file of progress. It lapses when the function changes.
func (m *mutant) receipt(killed bool) string {
	return fmt.Sprintf("killed=%t %.6x %s\n", killed, sha256.Sum256([]byte(m.body)), m.name)
}

// find returns every mutant of the files that match the patterns, and are part of this build.
func find(patterns []string) (mutants []*mutant, _ error) {
	var files []*source
	constants := map[string]bool{} // by folder and name
	for _, pattern := range patterns {
		paths, err := filepath.Glob(pattern)
		if err != nil || len(paths) == 0 {
			return nil, fmt.Errorf("no file matches %s: run this from the module's root", pattern)
		}
		for _, path := range paths {
			if built, _ := build.Default.MatchFile(filepath.Split(path)); !built || strings.HasSuffix(path, "_test.go") {
				continue
			}
			file, err := parse(path)
			if err != nil {
				return nil, err
			}
			files = append(files, file)
			for _, name := range numericConstants(file.tree) {
				constants[filepath.Join(filepath.Dir(path), name)] = true
			}
		}
	}
	seen := map[string]int{}
	for _, file := range files {
		isConstant := func(name string) bool { return constants[filepath.Join(filepath.Dir(file.path), name)] }
		for _, decl := range file.tree.Decls {
			f, ok := decl.(*ast.FuncDecl)
			if !ok || f.Body == nil {
				continue
			}
			eachChange(file, f.Body, isConstant, func(n, context ast.Node, with string) {
				within := func(outer ast.Node) string {
					return file.slice(outer.Pos(), n.Pos()) + with + file.slice(n.End(), outer.End())
				}
				if strings.Contains(file.of(context), "\n") { // Too long for a name.
					context = n
				}
				name := strings.Join(strings.Fields(fmt.Sprintf("%s %s: %s → %s", file.path, f.Name, file.of(context), within(context))), " ")
				if seen[name]++; seen[name] > 1 {
					name += fmt.Sprintf(" (%d)", seen[name])
				}
				mutants = append(mutants, &mutant{len(mutants) + 1, name, file.lines.Line(n.Pos()), file, f, within(f.Body), 0})
			})
		}
	}
	return mutants, nil
}

func parse(path string) (*source, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	set := token.NewFileSet()
	tree, err := parser.ParseFile(set, path, text, 0)
	if err != nil {
		return nil, err
	}
	return &source{path, string(text), tree, set.File(tree.Pos())}, nil
}

// numericConstants returns the file's constants whose values are plain numbers.
func numericConstants(tree *ast.File) (names []string) {
	for _, decl := range tree.Decls {
		if d, ok := decl.(*ast.GenDecl); ok && d.Tok == token.CONST {
			for _, spec := range d.Specs {
				v := spec.(*ast.ValueSpec)
				for i, value := range v.Values {
					if signed, ok := value.(*ast.UnaryExpr); ok {
						value = signed.X
					}
					if isNumber(value) {
						names = append(names, v.Names[i].Name)
					}
				}
			}
		}
	}
	return names
}

func isNumber(n ast.Node) bool {
	literal, ok := n.(*ast.BasicLit)
	return ok && (literal.Kind == token.INT || literal.Kind == token.FLOAT)
}

var opposites = map[token.Token]string{
	token.ADD: "-", token.SUB: "+", token.MUL: "/", token.QUO: "*",
	token.ADD_ASSIGN: "-=", token.SUB_ASSIGN: "+=", token.MUL_ASSIGN: "/=", token.QUO_ASSIGN: "*=",
	token.LSS: ">=", token.LEQ: ">", token.GTR: "<=", token.GEQ: "<", token.EQL: "!=", token.NEQ: "==",
	token.LAND: "||", token.LOR: "&&",
}

var twins = map[string]string{"min": "max", "max": "min", "slices.Min": "slices.Max", "slices.Max": "slices.Min", "math.Abs": "", "math.Sqrt": ""}

// eachChange calls change with each node to replace, the node by which to name it, and its new text.
func eachChange(file *source, body ast.Node, isConstant func(string) bool, change func(n, context ast.Node, with string)) {
	operator := func(n ast.Node, at token.Pos, op token.Token) {
		if with, ok := opposites[op]; ok {
			change(n, n, file.slice(n.Pos(), at)+with+file.slice(at+token.Pos(len(op.String())), n.End()))
		}
	}
	ast.PreorderStack(body, nil, func(n ast.Node, stack []ast.Node) bool {
		switch n := n.(type) {
		case *ast.BinaryExpr:
			operator(n, n.OpPos, n.Op)
		case *ast.AssignStmt:
			operator(n, n.TokPos, n.Tok)
		case *ast.UnaryExpr:
			if n.Op == token.SUB || n.Op == token.NOT {
				change(n, n, file.of(n.X))
			}
		case *ast.CallExpr:
			if with, ok := twins[file.of(n.Fun)]; ok {
				change(n.Fun, n, with)
			}
		case *ast.BasicLit, *ast.Ident:
			switch text, parent := file.of(n), stack[len(stack)-1]; {
			case text == "0" || text == "0.0":
				change(n, parent, "1")
			case isNumber(n) || isConstant(text):
				change(n, parent, "(2*"+text+")")
			}
		}
		return true
	})
}
