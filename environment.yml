# conda env create -f environment.yml && conda activate tallyset && scripts/run --help
name: tallyset
channels: [conda-forge, nodefaults]
dependencies:
  # The library and the command
  - cxx-compiler
  - cmake >=3.25
  - ninja
  - ccache
  - fmt
  - libboost-devel
  - libhwy
  - libutf8proc
  - xxhash
  - zlib
  - zstd-static
  # The Python package
  - python 3.13.*
  - pip
  # Tests and benchmarks
  - benchmark
  - gtest
  - openjdk 17.*
  - time
