package model

import (
	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/message"
)

// AssumedClasses is the notice for an import that has named a model's classes for itself.
func (m *Model) AssumedClasses() *message.Message {
	if outputs := m.Network().Outputs(); outputs > 1 {
		return message.New("the %d outputs are taken as the classes %s to %s", outputs, m.Target.Classes[0], m.Target.Classes[outputs-1]).
			Advise("%v names them, and %v changes what they are", message.ImportClasses, message.ImportTask)
	}
	return message.New("the one output is taken to decide between the classes 0 and 1").
		Advise("%v names them, and %v makes it a value", message.ImportClasses, message.ImportTask.To(data.Regress))
}
