find_package(Python3 REQUIRED COMPONENTS Interpreter)
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)

# LLVM's symbols come from the compiler that loads the plugin.
function(truecost_plugin version headers)
  set(name truecost-plugin-${version})
  set(generated ${CMAKE_CURRENT_BINARY_DIR}/generated-${version})
  file(MAKE_DIRECTORY ${generated})
  add_custom_command(OUTPUT ${generated}/forwarding_tti.h
    COMMAND Python3::Interpreter ${CMAKE_CURRENT_SOURCE_DIR}/compat/generate_forwarding_tti.py
            ${headers}/llvm/Analysis ${generated}/forwarding_tti.h
    DEPENDS compat/generate_forwarding_tti.py ${headers}/llvm/Analysis/TargetTransformInfoImpl.h)
  add_library(${name} MODULE
    ${sources} ${PROJECT_SOURCE_DIR}/support/demangle.cpp ${generated}/forwarding_tti.h)
  target_link_libraries(${name} PRIVATE truecost_options truecost_analysis truecost_catalogue)
  target_include_directories(${name} SYSTEM BEFORE PRIVATE ${generated} ${headers})
  target_compile_definitions(${name} PRIVATE TRUECOST_VERSION="${PROJECT_VERSION}")
  # So that it needs none of the type information that a compiler may have been built without.
  target_compile_options(${name} PRIVATE -fno-rtti)
  set_target_properties(${name} PROPERTIES
    PREFIX "" VISIBILITY_INLINES_HIDDEN ON UNITY_BUILD_BATCH_SIZE 20)
  install(TARGETS ${name} DESTINATION lib/truecost)
  add_dependencies(truecost-plugin ${name})
endfunction()

add_custom_target(truecost-plugin)
foreach(version IN LISTS TRUECOST_LLVM_VERSIONS)
  truecost_plugin(${version} ${TRUECOST_LLVM_${version}_HEADERS})
  list(APPEND plugins truecost-plugin-${version})
endforeach()

# For use by hand.
file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
set(link ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/truecost-plugin.so)
file(CREATE_LINK truecost-plugin-${LLVM_VERSION_MAJOR}.so ${link} SYMBOLIC)
install(FILES ${link} DESTINATION lib/truecost)

# It is loaded into a compiler that has no sanitizer's runtime, so it can only trap.
if(TRUECOST_SANITIZE)
  foreach(target ${plugins} truecost_analysis truecost_catalogue truecost_flags)
    target_compile_options(${target} PRIVATE
      -fno-sanitize=address,thread,vptr -fsanitize-trap=undefined)
  endforeach()
endif()
