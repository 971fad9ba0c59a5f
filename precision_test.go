package mlp_test

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/mlp/mlp"
)

func TestAutoPrecisionResumesInTheCheckpointsOwn(t *testing.T) {
	auto := mlp.Config{Hidden: []int{128, 128}, Epochs: 3, Precision: mlp.PrecisionAuto}
	for _, precision := range []mlp.Precision{"", mlp.F32, mlp.PrecisionAuto} {
		c := auto
		c.Precision = precision
		checkpoint := stoppedAfter(t, 1, irisSet(), c)
		if !bytes.Equal(fileOf(finished(t, resumed(t, checkpoint, irisSet(), auto))), fileOf(fitted(t, irisSet(), c))) {
			t.Errorf("a run that began with the precision %q ends with another model", precision)
		}
	}
}

func TestAutoPrecisionResumesABFloat16RunWhereThatIsNoFaster(t *testing.T) {
	c := mlp.Config{Hidden: []int{4}, Epochs: 3, Precision: mlp.F32}
	checkpoint := bytes.Replace(stoppedAfter(t, 1, irisSet(), c), []byte(`\"f32\"`), []byte(`\"bf16\"`), 1)
	binary.LittleEndian.PutUint64(checkpoint, binary.LittleEndian.Uint64(checkpoint)+1) // the header's length
	c.Precision = mlp.PrecisionAuto
	if notices := strings.Join(resumed(t, resealed(checkpoint), irisSet(), c).Notices(), "\n"); !strings.Contains(notices, "was in bf16") {
		t.Errorf("the notices are %q", notices)
	}
}
