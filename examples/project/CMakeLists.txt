# CC=clang-22 CXX=clang++-22 FC=flang-22 cmake -B build -DCMAKE_BUILD_TYPE=Release \
#   -DCMAKE_{C,CXX,Fortran}_COMPILER_LAUNCHER=truecost-cc
# truecost tune --build 'cmake --build build' --run build/app
cmake_minimum_required(VERSION 3.25)
project(example C CXX Fortran)

add_library(blend SHARED blend.c)
add_library(support STATIC checksum.cpp fill.f90)

add_custom_command(OUTPUT main.c DEPENDS main.c.in VERBATIM
  COMMAND sh -c [[sed s/@ROUNDS@/20000/ "$0" > main.c]] ${PROJECT_SOURCE_DIR}/main.c.in)
add_executable(app main.c)
target_include_directories(app PRIVATE .)
target_link_libraries(app blend support)
