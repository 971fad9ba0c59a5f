package limit

import (
	"bytes"
	"compress/gzip"
	"io"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
)

func TestABudgetAddsUpAndCannotOverflow(t *testing.T) {
	budget := Budget{Limit: 1000}
	if count, err := budget.Take(8, 10, 10); count != 100 || err != nil {
		t.Errorf("800 of 1000 bytes: got %d, %v", count, err)
	}
	for _, shape := range [][]int{{26}, {math.MaxInt, math.MaxInt}, {0, math.MaxInt}, {-1}} {
		if _, err := budget.Take(8, shape...); err == nil {
			t.Errorf("%v was accepted", shape)
		}
	}
}

func TestOnlyALargeAndDisproportionateExpansionIsABomb(t *testing.T) {
	if Limit(0).Expansion(1, 1<<20) != nil || Limit(0).Expansion(1<<26, 1<<30) != nil || Limit(0).Expansion(1<<20, 1<<30) == nil {
		t.Error("want 1 MiB from a byte and 1 GiB from 64 MiB accepted, and 1 GiB from 1 MiB refused")
	}
	if err := Limit(1<<30).Expansion(1<<20, 1<<30); err != nil {
		t.Errorf("with the size allowed: %v", err)
	}
}

func TestGunzipStopsABombMidway(t *testing.T) {
	var member bytes.Buffer
	w := gzip.NewWriter(&member)
	_, _ = w.Write(make([]byte, 1<<20))
	_ = w.Close()
	var harmless bytes.Buffer // a start that passes the rehearsal
	w, _ = gzip.NewWriterLevel(&harmless, gzip.NoCompression)
	_, _ = w.Write(make([]byte, 1<<14))
	_ = w.Close()
	r, err := Limit(0).Gunzip(io.MultiReader(&harmless, bytes.NewReader(bytes.Repeat(member.Bytes(), 4096))), nil)
	if err != nil {
		t.Fatal(err)
	}
	if n, err := io.Copy(io.Discard, r); err == nil || !strings.Contains(err.Error(), "bomb") || n > harmlessBytes+1<<20 {
		t.Errorf("read %d bytes, then %v", n, err)
	}
}

func TestABombBehindOrdinaryDataIsRefusedBeforeItIsRead(t *testing.T) {
	pack := func(content []byte) []byte {
		var packed bytes.Buffer
		w := gzip.NewWriter(&packed)
		_, _ = w.Write(content)
		_ = w.Close()
		return packed.Bytes()
	}
	ordinary := make([]byte, 3<<19)
	_, _ = rand.NewChaCha8([32]byte{}).Read(ordinary)
	file := append(pack(ordinary), bytes.Repeat(pack(make([]byte, 1<<20)), 1024)...)
	r, err := Limit(0).Gunzip(bytes.NewReader(file), io.NewSectionReader(bytes.NewReader(file), 0, int64(len(file))))
	if err != nil {
		t.Fatal(err)
	}
	if read, err := io.Copy(io.Discard, r); err == nil || !strings.Contains(err.Error(), "bomb") || read > 32<<20 {
		t.Errorf("%d bytes were read, and the error is %v", read, err)
	}
}
