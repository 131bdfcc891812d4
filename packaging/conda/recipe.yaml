# rattler-build build --recipe packaging/conda --channel conda-forge --output-dir FOLDER
package:
  name: truecost
  version: 0.1.0

source:
  path: ../..

build:
  script:
    - >-
      cmake -S . -B conda-build -G Ninja -DBUILD_TESTING=OFF -DCMAKE_BUILD_TYPE=Release
      -DCMAKE_CXX_FLAGS_RELEASE='-O1 -DNDEBUG' -DCMAKE_C_COMPILER=clang-22 -DCMAKE_CXX_COMPILER=clang++-22
      -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld -DCMAKE_PREFIX_PATH="$PREFIX" -DCMAKE_INSTALL_PREFIX="$PREFIX"
      -DCMAKE_IGNORE_PREFIX_PATH='/usr;/' -DTRUECOST_LLVM_SEARCH= -DTRUECOST_LLVM_TOOLS=.
    - cmake --build conda-build --parallel "$CPU_COUNT"
    - cmake --install conda-build --strip

requirements:
  build: [cmake, ninja, python, help2man]
  host:
    - clangxx 22.*
    - llvmdev 22.*
    - lld 22.*
    - libgrpc
    - libprotobuf
    - libabseil
    - re2
    - openssl
    - libsqlite
    - sqlitecpp
    - spdlog
    - fmt
    - cli11
    - tomlplusplus
    - libboost-devel
    - nlohmann_json
    - xxhash
    - zlib
    - zstd
    - libxgboost * cpu*
  run:
    - clangxx 22.*
    - llvm-tools 22.*
    - lld 22.*
    - libgcc
    - libstdcxx
    - libxgboost * cpu*
  ignore_run_exports:
    from_package: [libboost-devel]

tests:
  - script: [truecost --version]

about:
  summary: Tunes the decisions of clang, flang and rustc by measuring them
