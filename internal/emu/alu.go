package emu

// defineALU adds every instruction that is neither a memory nor a matrix one to t.
func defineALU(t *table) {
	defineFlow(t)
	defineForks(t)
	defineScalars(t)
	defineHardwareRegisters(t)
	defineRelative(t)
	defineIndexMode(t)
	defineBitwise(t)
	defineIntegers(t)
	defineWideIntegers(t)
	defineDifferences(t)
	defineFloats(t)
	defineDivision(t)
	defineTranscendentals(t)
	defineComparisons(t)
	defineConversions(t)
	defineNarrowConversions(t)
	defineDotProducts(t)
	defineCrossLane(t)
	defineInterpolation(t)
	definePacked(t)
	defineScalarFloats(t)
}
