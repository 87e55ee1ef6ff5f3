package main

var textbook = set{"textbook.hip", []pair{
	{name: "tree_sum", kind: "idle-lanes", lines: []string{"if (t % (2 * step)"}, edit: []string{
		"step = 1; step < blockDim.x; step *= 2", "step = blockDim.x / 2; step > 0; step /= 2", "if (t % (2 * step) == 0)", "if (t < step)",
	}, launch: "128 1024 f32:131072=rand f32:128"},
	{name: "matrix_vector", kind: "scattered-access", lines: []string{"dot +="}, edit: []string{"matrix[row * n + column]", "matrix[column * rows + row]"},
		launch: "32 256 f32:524288=rand f32:64=rand f32:8192 i32=64"},
	{name: "product", kind: "memory-roof", lines: []string{"total[r] +="}, edit: []string{"int rows = 1;", "int rows = 2;"},
		launch: "1,256 256 f32:65536=rand f32:65536=rand f32:65536 i32=256", relaunch: "1,128"},
	{name: "dot_product", kind: "atomics", lines: []string{"unsafeAtomicAdd"}, edit: []string{
		"  unsafeAtomicAdd(result", "  for (int apart = 32; apart > 1; apart /= 2)\n    term += __shfl_xor(term, apart);\n  if (threadIdx.x % 64 < 2) unsafeAtomicAdd(result",
	}, launch: "256 256 f32:65536=rand f32:65536=rand f32:2"},
	{name: "decay", kind: "costly-math", lines: []string{"level = damp("}, edit: []string{"0.999 + 0.001 / (1.0 + x * x)", "0.999f + 0.001f * __builtin_amdgcn_rcpf(1 + x * x)"},
		launch: "64 256 f32:16384=rand i32=50"},
	{name: "oscillate", kind: "costly-math", lines: []string{"sinf("}, edit: []string{"sinf(", "__sinf("}, launch: "64 256 f32:16384=rand i32=40"},
	{name: "hash", kind: "costly-math", lines: []string{"% buckets"}, edit: []string{"(key + r) % buckets", "((key + r) & (buckets - 1))"},
		launch: "64 256 u32:16384=iota u32=1024 i32=100"},
	{name: "narrow_groups", kind: "idle-lanes", launch: "1024 16 f32:16384=rand i32=128", relaunch: "256 64"},
	{name: "brighten", kind: "short-waves", lines: []string{"*own = *own"}, edit: []string{"ext_vector_type(1)", "ext_vector_type(4)"},
		launch: "2048 256 u8:524288", relaunch: "512"},
	{name: "tally", kind: "bank-conflicts", lines: []string{"+= key + j"}, edit: []string{"counts[256][32]", "counts[256][33]"},
		launch: "16 256 u32:4096=iota u32:4096 i32=100"},
	{name: "uneven_rounds", kind: "tail", launch: "9 1024 f32:9216=rand i32=800", relaunch: "144 64"},
	{name: "lookup", kind: "scratch", lines: []string{"picked +=", "table[j] ="}, edit: []string{"table[(indices[i] + j * 5) % 64]", "in[i] * ((indices[i] + j * 5) % 64)"},
		launch: "32 256 f32:8192=rand u32:8192=iota f32:8192 i32=32"},
}}
