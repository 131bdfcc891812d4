add_subdirectory(connection)
add_subdirectory(wrapper)
add_subdirectory(cli)
