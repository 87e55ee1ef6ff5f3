package link

import (
	"cmp"
	"debug/elf"
	"encoding/binary"
	"math/bits"
	"slices"
)

// tables are the sections through which a loader finds symbols and relocations.
type tables struct {
	dynsym, gnuHash, hash, dynstr, rela, dynamic Section
	exported                                     []*Symbol // in the order of dynsym
}

const (
	symbolSize     = 24
	relocationSize = 24
	bloomShift     = 26
)

// dynamicSections returns the tables at their final sizes.
func (l *linker) dynamicSections() []*Section {
	table := func(name string, kind elf.SectionType, align uint64) Section {
		return Section{Name: name, Type: kind, Flags: elf.SHF_ALLOC, Align: align}
	}
	l.tables = tables{
		dynsym: table(".dynsym", elf.SHT_DYNSYM, 8), gnuHash: table(".gnu.hash", elf.SHT_GNU_HASH, 8),
		hash: table(".hash", elf.SHT_HASH, 4), dynstr: table(".dynstr", elf.SHT_STRTAB, 1),
		rela: table(".rela.dyn", elf.SHT_RELA, 8), dynamic: table(".dynamic", elf.SHT_DYNAMIC, 8),
	}
	l.dynamic.Flags |= elf.SHF_WRITE
	l.exported = slices.DeleteFunc(slices.Clone(l.Symbols), func(s *Symbol) bool { return !s.isDynamic() })
	l.gnuHash.Data, l.hash.Data = l.sortAndHash(), l.sysvHash()
	l.fillDynamicSections()
	return []*Section{&l.dynsym, &l.gnuHash, &l.hash, &l.dynstr, &l.rela, &l.dynamic}
}

func (l *linker) fillDynamicSections() {
	l.dynsym.Data, l.dynstr.Data = symbolTable(l.exported)
	index := map[*Symbol]uint32{}
	for i, s := range l.exported {
		index[s] = uint32(i + 1)
	}
	var relative, others []elf.Rela64
	for _, r := range l.runtime {
		entry := elf.Rela64{Off: r.section.Address + r.Offset, Info: elf.R_INFO(index[r.Symbol], uint32(r.Type)), Addend: r.Addend}
		if !r.Symbol.isPreemptible() {
			entry.Info, entry.Addend = elf.R_INFO(0, uint32(r.Type)), r.Addend+int64(r.Symbol.address())
		}
		if entry.Info == uint64(Abs64) {
			relative = append(relative, elf.Rela64{Off: entry.Off, Info: uint64(Relative64), Addend: entry.Addend})
		} else {
			others = append(others, entry)
		}
	}
	l.rela.Data = encode(nil, slices.Concat(relative, others))
	var entries []elf.Dyn64
	add := func(tag elf.DynTag, value uint64) { entries = append(entries, elf.Dyn64{Tag: int64(tag), Val: value}) }
	if len(l.runtime) > 0 {
		add(elf.DT_RELA, l.rela.Address)
		add(elf.DT_RELASZ, l.rela.Size())
		add(elf.DT_RELAENT, relocationSize)
	}
	if len(relative) > 0 {
		add(elf.DT_RELACOUNT, uint64(len(relative)))
	}
	add(elf.DT_SYMTAB, l.dynsym.Address)
	add(elf.DT_SYMENT, symbolSize)
	add(elf.DT_STRTAB, l.dynstr.Address)
	add(elf.DT_STRSZ, l.dynstr.Size())
	add(elf.DT_GNU_HASH, l.gnuHash.Address)
	add(elf.DT_HASH, l.hash.Address)
	add(elf.DT_NULL, 0)
	l.dynamic.Data = encode(nil, entries)
}

// encode appends a value of fixed size, which cannot fail.
func encode[T any](data []byte, value T) []byte {
	data, _ = binary.Append(data, binary.LittleEndian, value)
	return data
}

func symbolTable(symbols []*Symbol) (table, names []byte) {
	entries, names := []elf.Sym64{{}}, []byte{0}
	for _, s := range symbols {
		e := elf.Sym64{Name: uint32(len(names)), Info: elf.ST_INFO(s.Binding, s.Type), Other: uint8(s.Visibility), Value: s.address(), Size: s.Size}
		if s.Section != nil && s.Section.output != nil {
			e.Shndx = uint16(cmp.Or(s.Section.output.index, uint32(elf.SHN_ABS)))
		}
		entries, names = append(entries, e), append(append(names, s.Name...), 0)
	}
	return encode(nil, entries), names
}

func gnuHashOf(s *Symbol) uint32 {
	h := uint32(5381)
	for _, c := range []byte(s.Name) {
		h = h*33 + uint32(c)
	}
	return h
}

// sortAndHash puts the exported symbols in the order that .gnu.hash needs, and returns that section.
func (l *linker) sortAndHash() []byte {
	isDefined := func(s *Symbol) bool { return s.Section != nil }
	undefined := slices.DeleteFunc(slices.Clone(l.exported), isDefined)
	defined := slices.DeleteFunc(l.exported, func(s *Symbol) bool { return !isDefined(s) })
	buckets, chain := make([]uint32, max(len(defined)/4, 1)), make([]uint32, len(defined))
	bucketOf := func(s *Symbol) uint32 { return gnuHashOf(s) % uint32(len(buckets)) }
	slices.SortStableFunc(defined, func(a, b *Symbol) int { return cmp.Compare(bucketOf(a), bucketOf(b)) })
	l.exported = append(undefined, defined...)

	first := uint32(len(undefined) + 1)
	bloom := make([]uint64, 1<<bits.Len(uint(len(defined)*12/64)))
	for i, s := range slices.Backward(defined) {
		h := gnuHashOf(s)
		bloom[int(h/64)%len(bloom)] |= 1<<(h%64) | 1<<(h>>bloomShift%64)
		if chain[i] = h &^ 1; buckets[bucketOf(s)] == 0 {
			chain[i] |= 1 // the last of its bucket
		}
		buckets[bucketOf(s)] = first + uint32(i)
	}
	header := []uint32{uint32(len(buckets)), first, uint32(len(bloom)), bloomShift}
	return encode(encode(encode(encode(nil, header), bloom), buckets), chain)
}

func (l *linker) sysvHash() []byte {
	n := uint32(len(l.exported) + 1)
	buckets, chain := make([]uint32, n), make([]uint32, n)
	for i, s := range l.exported {
		var h uint32
		for _, c := range []byte(s.Name) {
			h = h<<4 + uint32(c)
			h = (h ^ h>>24&0xf0) & 0x0fffffff
		}
		chain[i+1], buckets[h%n] = buckets[h%n], uint32(i+1)
	}
	return encode(nil, slices.Concat([]uint32{n, n}, buckets, chain))
}
