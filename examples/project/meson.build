# CC='truecost-cc clang-22' CXX='truecost-cc clang++-22' meson setup build --buildtype release
# truecost tune --build 'ninja -C build' --run build/app
project('example', 'c', 'cpp')

main = configure_file(input: 'main.c.in', output: 'main.c', configuration: {'ROUNDS': 20000})
executable('app', main, 'checksum.cpp', 'fill_in_c.c', link_with: shared_library('blend', 'blend.c'))
