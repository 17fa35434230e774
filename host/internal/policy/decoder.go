package policy

import (
	"fmt"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"github.com/errand/errand/host/internal/config/hcltext"
)

// decoder reads typed values from HCL and collects what is wrong with them.
type decoder struct {
	home  string
	diags hcl.Diagnostics
}

func (d *decoder) fail(at hcl.Range, summary, detail string) {
	d.diags = append(d.diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: summary, Detail: detail, Subject: &at})
}

func (d *decoder) content(body hcl.Body, schema *hcl.BodySchema) *hcl.BodyContent {
	content, diags := body.Content(schema)
	d.diags = append(d.diags, diags...)
	return content
}

func (d *decoder) value(expr hcl.Expression) (cty.Value, bool) {
	value, diags := expr.Value(nil)
	d.diags = append(d.diags, diags...)
	return value, !diags.HasErrors() && value.IsWhollyKnown()
}

// text returns a string attribute, and whether it is set.
func (d *decoder) text(attribute *hcl.Attribute) (string, bool) {
	if attribute == nil {
		return "", false
	}
	value, ok := d.value(attribute.Expr)
	if !ok || value.IsNull() {
		return "", false
	}
	if value.Type() != cty.String {
		d.fail(attribute.Expr.Range(), "Invalid "+attribute.Name, "A string in quotes is required.")
		return "", false
	}
	return value.AsString(), true
}

// list returns a list of strings, or nil if it is not set.
func (d *decoder) list(attribute *hcl.Attribute) []located {
	if attribute == nil || hcl.ExprAsKeyword(attribute.Expr) == "null" {
		return nil
	}
	exprs, diags := hcl.ExprList(attribute.Expr)
	if diags.HasErrors() {
		// A value that has an error of its own may have been written as a list.
		if _, ok := d.value(attribute.Expr); ok {
			d.fail(attribute.Expr.Range(), "Invalid "+attribute.Name, fmt.Sprintf(`A list of strings is required, as in %s = ["…"].`, attribute.Name))
		}
		return nil
	}
	items := make([]located, 0, len(exprs))
	for _, expr := range exprs {
		switch value, ok := d.value(expr); {
		case !ok:
		case value.IsNull() || value.Type() != cty.String:
			d.fail(expr.Range(), "Invalid "+attribute.Name, "Each item is a string in quotes.")
		default:
			items = append(items, located{value.AsString(), expr.Range()})
		}
	}
	return items
}

func (d *decoder) decision(attribute *hcl.Attribute, unset Decision) Decision {
	text, ok := d.text(attribute)
	switch decision := Decision(text); {
	case !ok:
		return unset
	case decision == Allow || decision == Ask || decision == Deny:
		return decision
	}
	d.fail(attribute.Expr.Range(), "Invalid decision",
		fmt.Sprintf(`%s is "allow", "ask" or "deny", not %q.%s`, attribute.Name, text, hcltext.DidYouMean(text, []string{"allow", "ask", "deny"})))
	return Deny
}
