package hclblock

import "github.com/hashicorp/hcl/v2"

// Written returns the place of each setting in the blocks that have been read
// below b. The keys are dotted, as in "execution.enabled" and "agent.NAME.runtime".
func (b *Block) Written() map[string]hcl.Range {
	places := map[string]hcl.Range{}
	b.addWritten("", places)
	return places
}

func (b *Block) addWritten(prefix string, places map[string]hcl.Range) {
	for name, setting := range b.body.Attributes {
		places[prefix+name] = setting.NameRange
	}
	for _, child := range b.children {
		childPrefix := prefix + child.Type + "."
		if child.Name != "" {
			childPrefix += child.Name + "."
		}
		child.addWritten(childPrefix, places)
	}
}
