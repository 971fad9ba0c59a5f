package encode

// Spelling returns a category as training spelled it, or unchanged if training never saw it.
func (in *Inputs) Spelling(column int, category string) string {
	c := &in.Columns[column]
	if at := int(c.lookUp(in.planned().indexes[column], category)); at >= 0 && at < len(c.Categories) {
		return c.Categories[at]
	}
	return category
}
