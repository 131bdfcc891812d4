# The programs look for the plugin in ../lib/truecost, so these folders are fixed under any prefix.
install(TARGETS truecost truecost-cc truecostd RUNTIME DESTINATION bin)
install(TARGETS truecost-cc-full DESTINATION lib/truecost)
install(FILES completion.bash DESTINATION share/bash-completion/completions RENAME truecost)
install(FILES ${PROJECT_SOURCE_DIR}/README.md DESTINATION share/doc/truecost)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION share/doc/truecost)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/proto/truecost DESTINATION share/truecost/proto)

# A folder to put first on PATH.
set(links ${PROJECT_BINARY_DIR}/lib/truecost/bin)
file(MAKE_DIRECTORY ${links})
foreach(version IN LISTS TRUECOST_LLVM_VERSIONS)
  foreach(compiler clang clang++ flang)
    file(CREATE_LINK ../../../bin/truecost-cc ${links}/${compiler}-${version} SYMBOLIC)
  endforeach()
endforeach()
install(DIRECTORY ${links} DESTINATION lib/truecost)

# The prefix is known only when installing.
install(CODE "
  configure_file(\"${CMAKE_CURRENT_SOURCE_DIR}/truecostd.service.in\"
    \"${CMAKE_CURRENT_BINARY_DIR}/truecostd.service\" @ONLY)")
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/truecostd.service DESTINATION lib/systemd/user)

find_program(HELP2MAN help2man)
if(HELP2MAN)
  set(manual ${CMAKE_CURRENT_BINARY_DIR}/man1)
  add_custom_command(OUTPUT ${manual}/truecost.1.gz
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-man-pages ${PROJECT_BINARY_DIR}/bin ${manual}
    DEPENDS make-man-pages truecost truecost-cc truecostd)
  add_custom_target(man-pages ALL DEPENDS ${manual}/truecost.1.gz)
  install(DIRECTORY ${manual} DESTINATION share/man)
endif()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The truecost project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "tunes clang's and flang's decisions by measuring them")
set(CPACK_PACKAGE_DESCRIPTION
  "truecost tries other choices of vectorization, unrolling and inlining, measures
them, and serves the winners to an unpatched compiler through a wrapper.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# The store's SQL needs a later SQLite than its symbols show.
set(CPACK_DEBIAN_PACKAGE_DEPENDS
  "clang-${LLVM_VERSION_MAJOR}, llvm-${LLVM_VERSION_MAJOR}, libsqlite3-0 (>= 3.38)")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "flang-${LLVM_VERSION_MAJOR}, lld-${LLVM_VERSION_MAJOR}")
include(CPack)
