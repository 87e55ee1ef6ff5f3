package kernels

import "fmt"

// Profile returns the launch behind a published stall profile: vgprbound,
// ldsbound, empty, mfma_f8, vector_add or vcopy. Each stays valid with a smaller grid.
func Profile(kernel string) (Case, error) {
	launch := Case{Kernel: kernel, Chip: "mi300x", Target: "gfx942", Block: [3]int{256, 1, 1}}
	var groups int
	switch kernel {
	case "vgprbound", "ldsbound", "empty":
		launch.Chip, launch.Target = "mi355x", "gfx950"
		groups, launch.Args = 1<<20, []Arg{integer(0), doubles(1024)}
	case "mfma_f8":
		// The launch is not published.
		launch.Chip = "mi300a"
		groups, launch.Args = 3*228, []Arg{integer(1000), floats(1)}
	case "vector_add":
		const n = 1 << 20
		groups, launch.Args = n/256, []Arg{floats(n), floats(n), floats(n), integer(n)}
	case "vcopy":
		const n = 1 << 24
		groups, launch.Args = n/256, []Arg{doubles(n), doubles(n), doubles(n), integer(n), integer(0)}
	default:
		return Case{}, fmt.Errorf("no stall profile is published for %q", kernel)
	}
	launch.Grid = [3]int{groups, 1, 1}
	return launch, nil
}
