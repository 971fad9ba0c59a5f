// Package plot draws models and data, as PNG or SVG.
//
//	figure, err := plot.Boundary(model, set, plot.Title("One hidden layer"))
//	err = figure.WriteSVG(w)
//
// Colours are safe for colour-blind readers, and classes differ by marker or dash
// as well. Where there is more than a picture can hold, it shows the part that
// says most, and the line under its title says which.
package plot
