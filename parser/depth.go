package parser

// depth bounds the height of the tree, and so the stack of every later pass, before the tree
// exists. A chain such as a + b + c is as deep as it is long, on top of its tallest operand.
type depth struct {
	level   int // constructs open around the cursor
	links   int // in the chain being read
	tallest int // of that chain's operands
}

// enter starts a chain inside the current one, whose state it returns for leave.
func (p *parser) enter() depth {
	outer := p.depth
	p.depth = depth{level: outer.level + 1}
	p.checkDepth()
	return outer
}

func (p *parser) leave(outer depth) {
	outer.tallest = max(outer.tallest, p.depth.tallest+p.depth.links+1)
	p.depth = outer
	p.checkDepth()
}

// link lengthens the current chain.
func (p *parser) link() {
	p.depth.links++
	p.checkDepth()
}

func (p *parser) checkDepth() {
	if d := p.depth; d.level+d.links+d.tallest > MaxDepth {
		pastLimit(p.peek(), MaxDepth, "levels of nesting and chained operations")
	}
}
