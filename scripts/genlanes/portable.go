package main

import (
	"fmt"
	"strings"
)

const signature = "(d, a, b, c *Vec, exec, flag uint64) (out, odd uint64)"

func portableFile(kernels []*kernel) string {
	var text strings.Builder
	text.WriteString("package lanes\n\nimport (\n\"math\"\n\"math/bits\"\n)\n\n")
	text.WriteString("// The kernels, which " + tableFile + " defines.\nconst (\n_ Kernel = iota + lastControl\n")
	for _, k := range kernels {
		for line := range strings.Lines(k.doc) {
			text.WriteString("// " + line)
		}
		text.WriteString(k.name + "\n")
	}
	text.WriteString("kernelCount\n)\n\nvar portableKernels = [kernelCount]func" + signature + "{\n")
	for _, k := range kernels {
		fmt.Fprintf(&text, "%[1]s: portable%[1]s,\n", k.name)
	}
	text.WriteString("}\n")
	for _, k := range kernels {
		writePortable(&text, k)
	}
	return text.String()
}

func writePortable(text *strings.Builder, k *kernel) {
	fmt.Fprintf(text, "\nfunc portable%s%s {\n", k.name, signature)
	text.WriteString("for ; exec != 0; exec &= exec - 1 {\ni := bits.TrailingZeros64(exec) % Count\n")
	names := map[*value]string{}
	count := 0
	for _, v := range k.order() {
		if v.primitive == nil {
			names[v] = fmt.Sprintf("uint32(%#x)", v.bits)
			if v.wide {
				names[v] = fmt.Sprintf("uint64(%#x)", v.bits)
			}
			continue
		}
		expression := v.primitive.portable
		for i, arg := range v.args {
			expression = strings.ReplaceAll(expression, fmt.Sprintf("{%d}", i), names[arg])
		}
		names[v] = fmt.Sprint("v", count)
		count++
		fmt.Fprintf(text, "%s := %s\n", names[v], expression)
	}
	for _, output := range []struct {
		value     *value
		statement string
	}{
		{k.odd, "if %s != 0 {\nodd |= 1 << i\ncontinue\n}\n"},
		{k.out, "out |= uint64(%s&1) << i\n"},
		{k.low, "d[i] = %s\n"},
		{k.high, "High(d)[i] = %s\n"},
	} {
		if output.value != nil {
			fmt.Fprintf(text, output.statement, names[output.value])
		}
	}
	text.WriteString("}\nreturn out, odd\n}\n")
}
