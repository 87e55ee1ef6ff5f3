# Makes the files that the manual takes for the reader's own.
cp fixtures/objects/gfx942/saxpy.hsaco fixtures/objects/gfx942/gemm.hsaco .
wavesim disasm saxpy.hsaco -o saxpy.s
wavesim demo gemm --scale 1 --set compute_units=16 -d out -o run
cp -R out before
wavesim demo gemm --scale 1 --chip mi210 -d after -o run
wavesim rules gfx9 >mine.toml
sed 's/^runs = .*/runs = 2/' fixtures/datasets/small.toml >spec.toml
