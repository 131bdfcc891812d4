find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(tti_header ${LLVM_INCLUDE_DIR}/llvm/Analysis/TargetTransformInfoImpl.h)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/forwarding_tti.h
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/generate_forwarding_tti.py
          ${tti_header} ${generated}/forwarding_tti.h
  DEPENDS generate_forwarding_tti.py ${tti_header})

# LLVM's symbols come from the compiler that loads the plugin.
add_library(truecost-plugin MODULE
  carried_plan.cpp code_layout.cpp compile.cpp cost_query.cpp identity.cpp inline.cpp isa.cpp
  loop_nest.cpp loop_vectorize.cpp plan_file.cpp plugin.cpp prices.cpp recorded_command.cpp
  select.cpp steering.cpp straight_line.cpp tti_overlay.cpp unit.cpp unit_linking.cpp unit_log.cpp
  unroll.cpp plan_marks.cpp
  safety/affine_nest.cpp safety/certificate.cpp safety/contraction.cpp safety/freedom.cpp
  safety/guard.cpp safety/mask_lowering.cpp safety/masks.cpp safety/pins.cpp
  safety/real_range.cpp safety/rehearsal.cpp safety/twins.cpp
  ${generated}/forwarding_tti.h)
target_link_libraries(truecost-plugin PRIVATE truecost_options truecost_analysis truecost_catalogue llvm_headers)
target_include_directories(truecost-plugin SYSTEM PRIVATE ${generated})
target_compile_definitions(truecost-plugin PRIVATE TRUECOST_VERSION="${PROJECT_VERSION}")
set_target_properties(truecost-plugin PROPERTIES PREFIX "" VISIBILITY_INLINES_HIDDEN ON)

# It is loaded into a compiler that has no sanitizer's runtime, so it can only trap.
if(TRUECOST_SANITIZE)
  foreach(target truecost-plugin truecost_analysis truecost_catalogue)
    target_compile_options(${target} PRIVATE
      -fno-sanitize=address,thread,vptr -fsanitize-trap=undefined)
  endforeach()
endif()
