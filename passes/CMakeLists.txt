find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(tti_header ${LLVM_INCLUDE_DIR}/llvm/Analysis/TargetTransformInfoImpl.h)
set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
add_custom_command(OUTPUT ${generated}/forwarding_tti.h
  COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compat/generate_forwarding_tti.py
          ${tti_header} ${generated}/forwarding_tti.h
  DEPENDS compat/generate_forwarding_tti.py ${tti_header})

# LLVM's symbols come from the compiler that loads the plugin.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(truecost-plugin MODULE ${sources} ${generated}/forwarding_tti.h)
target_link_libraries(truecost-plugin PRIVATE truecost_options truecost_analysis truecost_catalogue llvm_headers)
target_include_directories(truecost-plugin SYSTEM PRIVATE ${generated})
target_compile_definitions(truecost-plugin PRIVATE TRUECOST_VERSION="${PROJECT_VERSION}")
set_target_properties(truecost-plugin PROPERTIES PREFIX "" VISIBILITY_INLINES_HIDDEN ON)

# It is loaded into a compiler that has no sanitizer's runtime, so it can only trap.
if(TRUECOST_SANITIZE)
  foreach(target truecost-plugin truecost_analysis truecost_catalogue truecost_flags)
    target_compile_options(${target} PRIVATE
      -fno-sanitize=address,thread,vptr -fsanitize-trap=undefined)
  endforeach()
endif()
