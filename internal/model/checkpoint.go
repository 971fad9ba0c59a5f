package model

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/mlp/mlp/internal/message"
	"github.com/mlp/mlp/internal/safetensors"
)

// CheckpointVersion is the newest format of checkpoint that this release reads, and
// the one it writes; see docs/checkpoints.md.
const CheckpointVersion = 2

const checkpointFormat = "mlp-checkpoint"

// CheckpointBytes returns a file of tensors, with the JSON of run beside them.
func CheckpointBytes(run any, tensors []safetensors.Tensor) ([]byte, error) {
	description, err := json.Marshal(run)
	if err != nil {
		return nil, err
	}
	return sealed(tensors, map[string]string{
		"format": checkpointFormat, "version": strconv.Itoa(CheckpointVersion), "run": string(description),
	})
}

// ParseCheckpoint checks a file, fills in run, and returns the tensors.
func ParseCheckpoint(file []byte, run any) (*safetensors.File, error) {
	f, err := safetensors.Parse(file)
	switch {
	case !Is(file):
		return nil, errors.New("this is not an mlp checkpoint; give the file that an earlier run wrote, or a new name")
	case err != nil:
		return nil, DamagedCheckpoint(err)
	case f.Metadata["format"] == "mlp":
		return nil, message.New("this is a model, not a checkpoint").Advise("%v starts from a model's weights", message.Start)
	}
	if version, _ := strconv.Atoi(f.Metadata["version"]); version > CheckpointVersion {
		return nil, fmt.Errorf("the checkpoint has format version %d, and this release reads up to %d; upgrade mlp", version, CheckpointVersion)
	}
	if stored, right := checksum(file); string(stored) != right {
		return nil, DamagedCheckpoint(errChecksum)
	}
	if err := json.Unmarshal([]byte(f.Metadata["run"]), run); err != nil {
		return nil, DamagedCheckpoint(err)
	}
	return f, nil
}

// DamagedCheckpoint is the error for a checkpoint that is not sound.
func DamagedCheckpoint(cause error) error {
	return fmt.Errorf("the checkpoint is damaged or cut short: %w; copy it again, or delete it to start afresh", cause)
}
