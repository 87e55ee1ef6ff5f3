package codeobj

import (
	"strings"

	"github.com/ianlancetaylor/demangle"
)

// scalarTypes names the types of OpenCL C and of C++ as --arg does.
var scalarTypes = map[string]string{
	"char": "i8", "uchar": "u8", "short": "i16", "ushort": "u16", "int": "i32", "uint": "u32",
	"long": "i64", "ulong": "u64", "half": "f16", "float": "f32", "double": "f64",
	"unsigned short": "u16", "unsigned int": "u32", "unsigned long": "u64", "long long": "i64", "unsigned long long": "u64",
	"_Float16": "f16",
}

// ElementTypes names each explicit argument's type, or for a pointer that of
// the numbers it points at, such as f32. A name is empty where neither the
// metadata nor the kernel's mangled name gives a plain number.
func (k *Kernel) ElementTypes() []string {
	types, parameters := make([]string, len(k.Args)), mangledParameters(k.Name)
	for i, arg := range k.Args {
		name := arg.TypeName
		if name == "" && len(parameters) == len(k.Args) {
			name = demangle.ASTToString(parameters[i], demangle.MaxLength(maxNameBits))
		}
		name = strings.NewReplacer(" const", "", " volatile", "", " restrict", "").Replace(name)
		if arg.Kind == GlobalBuffer {
			name = strings.TrimSuffix(name, "*")
		}
		if types[i] = scalarTypes[name]; types[i] == "" {
			types[i] = scalarTypes[strings.TrimRight(name, "123468")] // a vector, such as float4
		}
		if arg.Kind == DynamicLDS {
			types[i] = ""
		}
	}
	return types
}

func mangledParameters(symbol string) []demangle.AST {
	tree, _ := demangle.ToAST(symbol, demangle.NoRust) // a C name has none
	if typed, ok := tree.(*demangle.Typed); ok {
		if function, ok := typed.Type.(*demangle.FunctionType); ok {
			return function.Args
		}
	}
	return nil
}
