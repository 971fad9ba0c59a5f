package serve

import (
	_ "embed"
	"encoding/json"

	"github.com/mlp/mlp/data"
	"github.com/mlp/mlp/internal/version"
)

//go:embed openapi.json
var openAPIText []byte

// openAPI completes the description with the records of the models in service.
func (s *Server) openAPI(c *call) error {
	var description object
	if err := json.Unmarshal(openAPIText, &description); err != nil {
		return internalFault.because("%v", err)
	}
	description["info"].(object)["version"] = version.String()
	if s.options.Token != "" {
		description["security"] = []object{{"token": []string{}}}
	}
	var records []object
	for _, m := range *s.models.Load() {
		records = append(records, m.recordSchema(s.options.AbsentAsMissing))
	}
	if records != nil {
		description["components"].(object)["schemas"].(object)["Record"].(object)["anyOf"] = records
	}
	return c.sendJSON(description)
}

func (m *served) recordSchema(absentAsMissing bool) object {
	properties, required := object{}, []string{}
	for i := range m.Inputs.Columns {
		column := &m.Inputs.Columns[i]
		schema := object{"type": []string{"string", "null"}, "description": "A " + string(column.Format.Kind) + "."}
		if column.Format.Kind == data.KindNumber {
			schema["type"] = []string{"number", "null"}
		}
		if properties[column.Name] = schema; !column.Optional {
			required = append(required, column.Name)
		}
	}
	record := object{"title": m.name, "type": "object", "properties": properties}
	if !absentAsMissing {
		record["required"] = required
	}
	return record
}
