package isa

var delayCauses = []string{
	"NO_DEP", "VALU_DEP_1", "VALU_DEP_2", "VALU_DEP_3", "VALU_DEP_4", "TRANS32_DEP_1", "TRANS32_DEP_2", "TRANS32_DEP_3",
	"FMA_ACCUM_CYCLE_1", "SALU_CYCLE_1", "SALU_CYCLE_2", "SALU_CYCLE_3",
}

// delayParts are the parts of s_delay_alu's immediate.
var delayParts = []struct {
	counter
	values  []string
	invalid string
}{
	{counter{"instid0", field{{0, 4}}}, delayCauses, "/* invalid instid value */"},
	{counter{"instskip", field{{4, 3}}}, []string{"SAME", "NEXT", "SKIP_1", "SKIP_2", "SKIP_3", "SKIP_4"}, "/* invalid instskip value */"},
	{counter{"instid1", field{{7, 4}}}, delayCauses, "/* invalid instid value */"},
}

func writeDelay(text []byte, _ Target, value uint32) []byte {
	separator := ""
	for _, part := range delayParts {
		n, name := part.get(&words{value}), part.invalid
		if n == 0 {
			continue
		}
		if int(n) < len(part.values) {
			name = part.values[n]
		}
		text = append(append(append(text, separator...), part.name...), '(')
		text, separator = append(append(text, name...), ')'), " | "
	}
	if separator == "" {
		return append(text, '0')
	}
	return text
}

func readDelay(p *parser) (uint32, error) {
	var w words
	for first := true; first || p.Accept("|"); first = false {
		i := 0
		for i < len(delayParts) && !p.acceptCall(delayParts[i].name) {
			i++
		}
		if i == len(delayParts) {
			if first {
				return 0, nil
			}
			return 0, p.Unexpected("instid0, instskip or instid1")
		}
		n, err := p.oneOf(delayParts[i].values)
		if err == nil {
			err = p.Expect(")")
		}
		if err != nil {
			return 0, err
		}
		delayParts[i].put(&w, n)
	}
	return w[0], nil
}
