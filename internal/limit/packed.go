package limit

import (
	"bytes"
	"compress/gzip"
	"io"

	"github.com/mlp/mlp/internal/message"
)

// Measured data compresses far less than this: MNIST as doubles about 20 times.
// Deflate packs a run of zeros 230 to 1030 times, depending on its level.
const (
	maxRatio      = 200
	harmlessBytes = 256 << 20
)

// Expansion refuses a compression bomb: packed bytes that would grow both very
// large and out of all proportion.
func (l Limit) Expansion(packed, unpacked int64) error {
	if unpacked <= harmlessBytes || unpacked/maxRatio <= packed || unpacked <= int64(l) {
		return nil
	}
	return message.New("%s would expand to %s, more than %d times as much, like a compression bomb",
		size(float64(packed)), size(float64(unpacked)), maxRatio).
		Advise("if you trust the file, allow that size with %v", message.FileMemory)
}

// Gunzip decompresses r, and applies Expansion to what has been read so far. r may be a pipe: the
// few megabytes that a rehearsal reads are kept and read again. If it is a file, which is then
// whole, a bomb that lies behind ordinary data is rehearsed too.
func (l Limit) Gunzip(r io.Reader, whole *io.SectionReader) (io.Reader, error) {
	var seen bytes.Buffer
	if err := l.rehearse(io.TeeReader(io.LimitReader(r, 2*harmlessBytes/maxRatio), &seen)); err != nil {
		return nil, err
	}
	return l.guard(io.MultiReader(&seen, r), whole)
}

func (l Limit) guard(r io.Reader, whole *io.SectionReader) (io.Reader, error) {
	packed := &counter{r: r}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	return &guarded{limit: l, packed: packed, unpacked: counter{r: unpacked}, whole: whole}, nil
}

// rehearse decompresses a gzip stream, keeping nothing, for as long as it looks
// like a bomb. That refuses one before a reader has spent memory on it.
func (l Limit) rehearse(r io.Reader) error {
	const step = 1 << 20
	packed := &counter{r: r}
	stream, err := gzip.NewReader(packed)
	for unpacked := int64(step); err == nil && unpacked <= harmlessBytes+step; unpacked += step {
		if _, err = io.CopyN(io.Discard, stream, step); err != nil || unpacked/maxRatio <= packed.bytes {
			break
		}
		if err := l.Expansion(packed.bytes, unpacked); err != nil {
			return err
		}
	}
	return nil //nolint:nilerr // any damage is for the real reading to report
}

type counter struct {
	r     io.Reader
	bytes int64
}

func (c *counter) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	c.bytes += int64(n)
	return n, err
}

type guarded struct {
	limit    Limit
	packed   *counter
	unpacked counter

	whole                        *io.SectionReader // nil once it has been rehearsed
	packedBefore, unpackedBefore int64             // at the start of the latest stretch
}

func (g *guarded) Read(p []byte) (int, error) {
	if err := g.limit.Expansion(g.packed.bytes, g.unpacked.bytes); err != nil {
		return 0, err
	}
	const stretch = 8 << 20
	if grown := g.unpacked.bytes - g.unpackedBefore; g.whole != nil && grown >= stretch {
		suspect := grown/maxRatio > g.packed.bytes-g.packedBefore
		if g.packedBefore, g.unpackedBefore = g.packed.bytes, g.unpacked.bytes; suspect {
			if err := g.rehearseWhole(); err != nil {
				return 0, err
			}
		}
	}
	return g.unpacked.Read(p)
}

// rehearseWhole meets now any error that the reading would come to.
func (g *guarded) rehearseWhole() error {
	all, err := g.limit.guard(io.NewSectionReader(g.whole, 0, g.whole.Size()), nil)
	if g.whole = nil; err == nil {
		_, err = io.Copy(io.Discard, all)
	}
	return err
}
