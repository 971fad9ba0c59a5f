package limit

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"io"
)

// Archive applies Expansion to a zip file of the given size.
// archive/zip holds each member to the size it declares.
func Archive(archive *zip.Reader, size int64) error {
	var total float64
	for _, file := range archive.File {
		total += float64(file.UncompressedSize64)
	}
	return Expansion(size, int64(min(total, 1<<62)))
}

// Gunzip decompresses r, and applies Expansion to what has been read so far.
// r may be a pipe: the few megabytes that a rehearsal reads are kept and read again.
func Gunzip(r io.Reader) (io.Reader, error) {
	var seen bytes.Buffer
	if err := rehearse(io.TeeReader(io.LimitReader(r, 2*harmlessBytes/maxRatio), &seen)); err != nil {
		return nil, err
	}
	packed := &counter{r: io.MultiReader(&seen, r)}
	unpacked, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	return &guarded{packed: packed, unpacked: counter{r: unpacked}}, nil
}

// rehearse decompresses a gzip stream, keeping nothing, for as long as it looks
// like a bomb. That refuses one before a reader has spent memory on it.
func rehearse(r io.Reader) error {
	const step = 1 << 20
	packed := &counter{r: r}
	stream, err := gzip.NewReader(packed)
	for unpacked := int64(step); err == nil && unpacked <= harmlessBytes+step; unpacked += step {
		if _, err = io.CopyN(io.Discard, stream, step); err != nil || unpacked/maxRatio <= packed.bytes {
			break
		}
		if err := Expansion(packed.bytes, unpacked); err != nil {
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
	packed   *counter
	unpacked counter
}

func (g *guarded) Read(p []byte) (int, error) {
	if err := Expansion(g.packed.bytes, g.unpacked.bytes); err != nil {
		return 0, err
	}
	return g.unpacked.Read(p)
}
