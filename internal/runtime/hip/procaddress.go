//go:build linux

package hip

func (r *Runtime) defineProcAddress() {
	r.define("hipGetProcAddress", func(symbol *byte, result *address, version int32, flags uint64, outcome address) error {
		const found, notFound = 0, 1
		const lastFlag, firstWithNewProperties = 2, 600
		name := goString(symbol)
		if name == "" || flags > lastFlag {
			return errInvalidValue
		}
		// The headers give these two another name since their struct changed.
		if (name == "hipGetDeviceProperties" || name == "hipChooseDevice") && version >= firstWithNewProperties {
			name += "R0600"
		}
		if *result = address(r.process.Symbol(name)); *result == 0 {
			setIfAsked[int32](outcome, notFound)
			return errInvalidValue
		}
		setIfAsked[int32](outcome, found)
		return nil
	})
}
