package rawarray

import (
	"bytes"
	"encoding/binary"
	"testing"

	"github.com/mlp/mlp/internal/limit"
)

func TestColumnMajorValuesLandAtTheirIndexAcrossChunksAndBands(t *testing.T) {
	for _, shape := range [][3]int{{1, 1, 1}, {1, 3, 2}, {3, 1, 2}, {1, 5, 1}, {65, 3, 7}, {1000, 17, 19}, {chunkValues + 1, 1, 1}} {
		a, b, c := shape[0], shape[1], shape[2]
		stored := make([]int32, a*b*c)
		for n := range stored {
			i, j, k := n%a, n/a%b, n/a/b
			stored[n] = int32((i*b+j)*c + k)
		}
		content, _ := binary.Append(nil, binary.BigEndian, stored)
		values, err := Values[int32](bytes.NewReader(content), Layout{binary.BigEndian, shape[:], true}, new(limit.Budget))
		if err != nil || len(values) != len(stored) {
			t.Fatalf("%v: %d values, %v", shape, len(values), err)
		}
		for n, value := range values {
			if int(value) != n {
				t.Fatalf("%v: place %d holds %d", shape, n, value)
			}
		}
	}
}
