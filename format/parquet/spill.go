package parquet

import (
	"bufio"
	"encoding/binary"
	"fmt"
	"io"
	"os"

	pq "github.com/parquet-go/parquet-go"
)

// Reading by rows holds a page and a dictionary of every column, often 1 MiB
// each. Above this sum, Next unpacks a row group one column at a time into a
// temporary file, from which each column needs only a small buffer.
const maxHeldBytes = 24 << 20

// A spill is that file. Each value is its length plus one, 0 for null, then its bytes.
type spill struct {
	file *os.File
	size int64
}

func newSpill() (*spill, error) {
	file, err := os.CreateTemp("", "mlp-*")
	if err != nil {
		return nil, fmt.Errorf("streaming so wide a file needs a temporary one: %w; set TMPDIR", err)
	}
	_ = os.Remove(file.Name()) // Gone even if the process is killed. Windows refuses until close.
	return &spill{file: file}, nil
}

func (s *spill) close() {
	if s != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}

// take moves the rows of an opened column to the end of the file.
func (s *spill) take(c *column, rows int64) error {
	start := s.size
	out := bufio.NewWriterSize(io.NewOffsetWriter(s.file, start), 1<<16)
	var content []byte
	for range rows {
		v, err := c.nextValue()
		if err != nil {
			return err
		}
		length := 0
		if content = v.AppendBytes(content[:0]); !v.IsNull() {
			length = len(content) + 1
		}
		n, _ := out.Write(append(binary.AppendUvarint(out.AvailableBuffer(), uint64(length)), content...)) // Flush reports it.
		s.size += int64(n)
	}
	c.close()
	c.spilled, c.kind = bufio.NewReaderSize(io.NewSectionReader(s.file, start, s.size-start), 2048), c.leaf.Type().Kind()
	if err := out.Flush(); err != nil {
		return fmt.Errorf("streaming so wide a file needs room for a temporary one: %w; set TMPDIR", err)
	}
	return nil
}

func (c *column) nextSpilled() (pq.Value, error) {
	length, err := binary.ReadUvarint(c.spilled)
	if err != nil || length == 0 {
		return pq.Value{}, err
	}
	c.content = resize(c.content, int(length-1))
	_, err = io.ReadFull(c.spilled, c.content)
	return c.kind.Value(c.content), err
}
