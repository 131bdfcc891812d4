add_subdirectory(measure)
add_subdirectory(check)
