package gpu

// A kernel is an entry of kernels/kernels.cu.
type kernel int

const (
	resident kernel = iota
	gather
	forwardSmall
	forwardLarge
	forwardScore
	score
	backwardSmall
	backwardLarge
	updateSmall
	updateLarge
	forwardSparse
	updateSparse
)

// kernels has each one's threads in a block, and the rows and columns a block covers.
var kernels = [...]struct {
	name                   string
	threads, rows, columns int
}{
	resident:      {name: "resident", threads: 256},
	gather:        {name: "gather", threads: 128, rows: 1},
	forwardSmall:  {"forwardSmall", 128, 32, 32},
	forwardLarge:  {"forwardLarge", 256, 128, 64},
	forwardScore:  {"forwardScore", 128, 32, 32},
	score:         {name: "score", threads: 128, rows: 4},
	backwardSmall: {"backwardSmall", 128, 32, 32},
	backwardLarge: {"backwardLarge", 256, 128, 64},
	updateSmall:   {"updateSmall", 128, 32, 32},
	updateLarge:   {"updateLarge", 256, 128, 64},
	forwardSparse: {name: "forwardSparse", threads: 128, rows: 8},
	updateSparse:  {name: "updateSparse", threads: 128, rows: 1},
}

func (k kernel) rowBlocks(rows int) int { return (rows + kernels[k].rows - 1) / kernels[k].rows }

func (k kernel) tiles(rows int, columns int32) int {
	return k.rowBlocks(rows) * ((int(columns) + kernels[k].columns - 1) / kernels[k].columns)
}

// A node is one launch in a step.
type node struct {
	kernel kernel
	blocks int
	layer  *layer
}

// A planner lists the launches of a step on a card.
type planner struct {
	*layout
	route      Route
	processors int
}

// prefersLarge reports whether so many large tiles keep half the card busy. They
// read a third as much memory as small ones.
func (p planner) prefersLarge(tiles int) bool {
	return p.route == LargeTiles || p.route == Fastest && 2*tiles >= p.processors
}

func (p planner) product(small, large kernel, layer, rows int, columns int32) node {
	if tiles := large.tiles(rows, columns); p.prefersLarge(tiles) {
		return node{large, tiles, &p.layers[layer]}
	}
	return node{small, small.tiles(rows, columns), &p.layers[layer]}
}

// forward goes from the data to the loss, for pieces of up to so many rows.
func (p planner) forward(rows int) []node {
	nodes, last := []node{{gather, gather.rowBlocks(rows), &p.layers[0]}}, &p.layers[p.depth-1]
	if p.hasSparse() {
		nodes = append(nodes, node{forwardSparse, forwardSparse.rowBlocks(rows), &p.sparse})
	}
	for i, l := range p.layers[:p.depth] {
		nodes = append(nodes, p.product(forwardSmall, forwardLarge, i, rows, l.out))
	}
	if int(last.out) <= kernels[forwardScore].columns {
		return append(nodes[:len(nodes)-1], node{forwardScore, forwardScore.rowBlocks(rows), last})
	}
	return append(nodes, node{score, score.rowBlocks(rows), last})
}

// step goes on to the update, and so settles each layer's firstTile.
func (p planner) step() []node {
	nodes := p.forward(p.stepRows)
	for i := p.depth - 1; i > 0 || i == 0 && p.hasScale(); i-- {
		nodes = append(nodes, p.product(backwardSmall, backwardLarge, i, p.stepRows, p.layers[i].in))
	}
	update := p.update(updateLarge)
	if !p.prefersLarge(update.blocks) {
		update = p.update(updateSmall)
	}
	if update.blocks > 0 { // or else every parameter is a sparse weight
		nodes = append(nodes, update)
	}
	if p.hasSparse() {
		nodes = append(nodes, node{updateSparse, updateSparse.rowBlocks(p.stepRows), &p.sparse})
	}
	return nodes
}

func (p planner) update(k kernel) node {
	n := node{kernel: k, layer: &p.layers[0]}
	for i, l := range p.layers {
		p.layers[i].firstTile = int32(n.blocks)
		n.blocks += k.tiles(l.weightRows(), l.out)
	}
	return n
}
