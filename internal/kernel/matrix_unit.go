package kernel

import (
	"fmt"
	"math"
	"sync"
	"unsafe"
)

// A MatrixUnit multiplies Packed factors on Intel's AMX, with sums in float32. It belongs to
// a Set of 16 lanes, whose passes do the packing and the finishing.
type MatrixUnit struct {
	set         *Set
	interpreter Interpreter // nil on hardware
}

// An Interpreter runs machine code in the processor's place, for tests. The code's one
// argument is the address of args, and it may touch nothing else but memory.
type Interpreter func(code *byte, args []byte, memory ...[]float32)

// MatrixUnit returns the set's, or nil if it has none. The first call asks the system's
// permission, and a refusal is the error.
func (s *Set) MatrixUnit() (*MatrixUnit, error) {
	if s.openUnit == nil {
		return nil, nil
	}
	return s.openUnit()
}

func (s *Set) addMatrixUnit(permit func() error, interpreter Interpreter) {
	s.openUnit = sync.OnceValues(func() (*MatrixUnit, error) {
		if err := permit(); err != nil {
			return nil, fmt.Errorf("the system does not permit the use of the processor's matrix unit, AMX (%w)", err)
		}
		return &MatrixUnit{s, interpreter}, nil
	})
}

// amxArgs is read by assembly, at the offsets in gen/amx.go. Strips and strides are in bytes.
type amxArgs struct {
	config                        *float32
	a                             *float32
	aStrip                        int
	b                             *float32
	bStrip                        int
	steps, rowStrips, columnBytes int
	start                         *float32
	startStride                   int
	out                           *float32
	outStride                     int
	aheadStride                   int
}

// tileConfig is LDTILECFG's 64 bytes: palette 1, in which all eight tiles have 16 rows of 64 bytes.
var tileConfig = func() []float32 {
	const palette, rowBytes, rows = 1, 64<<16 | 64, 0x10101010
	config := make([]float32, 16)
	for i, word := range []uint32{0: palette, 4: rowBytes, rowBytes, rowBytes, rowBytes, 12: rows, rows} {
		config[i] = math.Float32frombits(word)
	}
	return config
}()

// A call covers at most so many columns, as assembly cannot be pre-empted.
const callColumns = 8 * PackedStrip

// Multiply computes p, which may have any number of columns, with a and b for its A and B.
// It reads and writes whole tiles, so Start and Out need rows up to a multiple of 16.
func (u *MatrixUnit) Multiply(p *Product, a, b Packed) {
	rows, steps := u.set.Pad(p.Rows), cells(p.Depth)
	start := p.Start.holding(rows, p.Columns)
	p.Out.holding(rows, p.Columns)
	for step := 0; step < steps; step += blockSteps {
		for j := 0; j < p.Columns; {
			width := wholeStrips(min(callColumns, p.Columns-j))
			for i := 0; i < rows; {
				height := wholeStrips(rows - i)
				block := amxBlock{a.From(i), b.From(j), start.From(i, j), p.Out.From(i, j), height, width}
				u.run(&block, step, min(blockSteps, steps-step))
				i += height
			}
			if step+blockSteps >= steps {
				u.finish(p, j, width)
			}
			j += width
		}
		start = p.Out
	}
}

// wholeStrips rounds a count down to those, unless there is only half of one.
func wholeStrips(n int) int { return max(tileSide, n/PackedStrip*PackedStrip) }

// An amxBlock is one call's part of a product.
type amxBlock struct {
	a, b          Packed
	start, out    Matrix
	rows, columns int
}

func (u *MatrixUnit) run(k *amxBlock, step, steps int) {
	const prefetches = 8 // in a step; see gen/amx.go
	rowStrips := cells(k.rows)
	_, _ = k.a.cell(rowStrips-1, step+steps-1), k.b.cell(cells(k.columns)-1, step+steps-1)
	args := amxArgs{
		config: &tileConfig[0], steps: steps, rowStrips: rowStrips, columnBytes: 4 * k.columns,
		a: &k.a.cell(0, step)[0], aStrip: 4 * k.a.stripValues(step),
		b: &k.b.cell(0, step)[0], bStrip: 4 * k.b.stripValues(step),
		start: &k.start.Data[0], startStride: 4 * k.start.Stride, out: &k.out.Data[0], outStride: 4 * k.out.Stride,
		aheadStride: min(64, 4*cellValues/(prefetches*rowStrips)),
	}
	which := 2*min(1, k.rows/PackedStrip) + min(1, k.columns/PackedStrip)
	if u.interpreter == nil {
		runAMX(which, &args)
		return
	}
	escaping := args
	raw := unsafe.Slice((*byte)(unsafe.Pointer(&escaping)), unsafe.Sizeof(escaping))
	u.interpreter(amxCode[which], raw, tileConfig, k.a.data, k.b.data, k.start.Data, k.out.Data)
}

// finish applies p.Finish to so many columns, from column j on.
func (u *MatrixUnit) finish(p *Product, j, columns int) {
	a := passArgs{rows: p.Rows, columns: columns}
	a.operands[0] = p.Out.From(0, j)
	if p.Finish >= Gate {
		a.operands[1] = p.Gate.From(0, j).holding(p.Rows, columns)
	}
	if p.Finish != Keep {
		u.set.pass([...]pass{Rectify: reluPass, Gate: gatePass, Scale: scalePass}[p.Finish], &a)
	}
}
