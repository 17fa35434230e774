package syntax

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// maxExponent bounds a number's binary exponent. Printing 1e999999999, or
// adding one to it, takes gigabytes.
const maxExponent = 1024

// RequireConstants reports every value that is more than literals and
// arithmetic: HCL's loops can make gigabytes out of one line. Such a value is
// replaced by one that fails with the same diagnostic, so that the rest of
// the file can still be decoded.
func RequireConstants(file File) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, attr := range file.Body.Attributes {
		if found := file.check(attr.Expr); found != nil {
			attr.Expr = &hclsyntax.ExprSyntaxError{Placeholder: cty.DynamicVal, ParseDiags: found, SrcRange: attr.Expr.Range()}
			diags = append(diags, found...)
		}
	}
	for _, block := range file.Body.Blocks {
		diags = append(diags, RequireConstants(File{file.Text, block.Body})...)
	}
	return diags
}

func (f File) check(expr hclsyntax.Expression) hcl.Diagnostics {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return checkNumber(e)
	case *hclsyntax.TemplateExpr:
		return f.checkAll(true, e.Parts...)
	case *hclsyntax.TemplateWrapExpr:
		return f.checkAll(true, e.Wrapped)
	case *hclsyntax.TupleConsExpr:
		return f.checkAll(false, e.Exprs...)
	case *hclsyntax.ObjectConsExpr:
		return f.checkObject(e)
	case *hclsyntax.ParenthesesExpr:
		return f.check(e.Expression)
	case *hclsyntax.UnaryOpExpr:
		return f.checkOperands(e.Val)
	case *hclsyntax.BinaryOpExpr:
		return f.checkOperands(e.LHS, e.RHS)
	case *hclsyntax.ScopeTraversalExpr:
		word := e.Range().SliceBytes(f.Text)
		return hcl.Diagnostics{errorAt(e.Range(), "Text without quotes",
			fmt.Sprintf("There are no variables here. Write text in double quotes, as in %.40q, and a switch as true or false.", word))}
	}
	return hcl.Diagnostics{errorAt(expr.Range(), "Unsupported expression",
		"A value is text, a number, true, false, null, a list or an object. There are no functions, loops or conditions.")}
}

func (f File) checkAll(inString bool, exprs ...hclsyntax.Expression) hcl.Diagnostics {
	var diags hcl.Diagnostics
	for _, expr := range exprs {
		// Even "${1}", which HCL would take, is far more likely to be meant for a shell.
		literal, ok := expr.(*hclsyntax.LiteralValueExpr)
		if inString && (!ok || literal.Val.Type() != cty.String) {
			diags = append(diags, errorAt(expr.Range(), "Template in a string",
				"Nothing is substituted in a string. For the text ${ or %{, write $${ or %%{. For the home folder in a path, write ~."))
			continue
		}
		diags = append(diags, f.check(expr)...)
	}
	return diags
}

// checkOperands refuses text, which HCL would turn into a number of any size.
func (f File) checkOperands(operands ...hclsyntax.Expression) hcl.Diagnostics {
	diags := f.checkAll(false, operands...)
	for _, operand := range operands {
		for inner, ok := operand.(*hclsyntax.ParenthesesExpr); ok; inner, ok = operand.(*hclsyntax.ParenthesesExpr) {
			operand = inner.Expression
		}
		if _, isText := operand.(*hclsyntax.TemplateExpr); isText {
			diags = append(diags, errorAt(operand.Range(), "Arithmetic on text", "Operators work on numbers. Write text as one string."))
		}
	}
	return diags
}

// checkObject also refuses a repeated key, of which HCL would silently keep the last.
func (f File) checkObject(object *hclsyntax.ObjectConsExpr) hcl.Diagnostics {
	var diags hcl.Diagnostics
	seen := make(map[string]hcl.Range, len(object.Items))
	for _, item := range object.Items {
		diags = append(diags, f.check(item.ValueExpr)...)
		at := item.KeyExpr.Range()
		key, ok := Key(item)
		if !ok {
			diags = append(diags, errorAt(at, "Invalid key", "A key is a name, or plain text in double quotes."))
			continue
		}
		if first, repeated := seen[key]; repeated {
			diags = append(diags, errorAt(at, "Duplicate key",
				fmt.Sprintf("The key %q is already set on line %d. Remove one of the two.", key, first.Start.Line)))
		}
		seen[key] = at
	}
	return diags
}

// Key returns the key of an object's item if it is a name or a plain string.
func Key(item hclsyntax.ObjectConsItem) (string, bool) {
	key, ok := item.KeyExpr.(*hclsyntax.ObjectConsKeyExpr)
	if !ok || key.ForceNonLiteral {
		return "", false
	}
	if quoted, ok := key.Wrapped.(*hclsyntax.TemplateExpr); ok && quoted.IsStringLiteral() {
		value, diags := quoted.Value(nil)
		if diags.HasErrors() {
			return "", false
		}
		return value.AsString(), true
	}
	name := hcl.ExprAsKeyword(key.Wrapped)
	return name, name != ""
}

func checkNumber(literal *hclsyntax.LiteralValueExpr) hcl.Diagnostics {
	if literal.Val.Type() != cty.Number {
		return nil
	}
	number := literal.Val.AsBigFloat()
	exponent := number.MantExp(nil)
	if number.IsInf() || exponent > maxExponent || exponent < -maxExponent {
		return hcl.Diagnostics{errorAt(literal.Range(), "Number out of range", "A number's size must be between 1e-308 and 1e308.")}
	}
	return nil
}
