package emu

// aluTemps is the vector ALU's part of Temps.
type aluTemps struct{}

// defineALU adds every instruction that is neither a memory nor a matrix one to t.
func defineALU(t *table) {
	defineFlow(t)
}
