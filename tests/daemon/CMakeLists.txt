add_subdirectory(measure)
add_subdirectory(check)
add_subdirectory(store)
add_subdirectory(service)
