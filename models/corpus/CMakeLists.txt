set(corpus ${PROJECT_BINARY_DIR}/share/truecost/corpus)
foreach(name driver.h prior.csv probes.c timer.c)
  configure_file(${name} ${corpus}/${name} COPYONLY)
endforeach()

file(GLOB programs CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} training/* held-out/*)
foreach(program IN LISTS programs)
  cmake_path(GET program PARENT_PATH role)
  cmake_path(GET program STEM name)
  # Made anew with each configuration, since its library may have been installed by then.
  file(REMOVE ${CMAKE_CURRENT_BINARY_DIR}/${name}.done)
  add_custom_command(OUTPUT ${name}.done
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/preprocess ${LLVM_TOOLS_BINARY_DIR}/clang
      ${CMAKE_CURRENT_SOURCE_DIR}/${program} ${corpus}/${role}
    COMMAND ${CMAKE_COMMAND} -E touch ${name}.done
    DEPENDS preprocess driver.h ${program})
  list(APPEND stamps ${name}.done)
endforeach()
add_custom_target(corpus ALL DEPENDS ${stamps})
install(DIRECTORY ${corpus} DESTINATION share/truecost)
