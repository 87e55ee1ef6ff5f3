package profile

// helperLines is the most source lines that an inlined function can have code on, and be a mere helper.
const helperLines = 3

// OwnLines returns the line at which the kernel's author would change each instruction. That is the
// call of a library or of a short helper, and otherwise the innermost line.
func (k *Kernel) OwnLines() map[*Instruction]Frame {
	inlinedAt := map[Frame][]Frame{}
	for _, inst := range k.Instructions {
		for depth := 1; depth < len(inst.Stack); depth++ {
			if call := inst.Stack[depth]; len(inlinedAt[call]) <= helperLines && inst.Stack[depth-1].Line != 0 {
				inlinedAt[call] = appendNew(inlinedAt[call], inst.Stack[depth-1])
			}
		}
	}
	lines := make(map[*Instruction]Frame, len(k.Instructions))
	var last Frame
	for _, inst := range k.Instructions {
		stack := inst.Stack.Outward()
		for len(stack) > 1 && (stack[0].inLibrary() || len(inlinedAt[stack[1]]) <= helperLines) {
			stack = stack[1:]
		}
		if len(stack) == 0 {
			continue
		}
		// What the compiler merged from several lines has none, and counts for the code before it.
		if stack[0].Line != 0 || !inst.HasOffset || last.Line == 0 {
			last = stack[0]
		}
		lines[inst] = last
	}
	return lines
}
