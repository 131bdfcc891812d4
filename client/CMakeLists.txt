add_subdirectory(config)
add_subdirectory(connection)
add_subdirectory(wrapper)
add_subdirectory(cli)
