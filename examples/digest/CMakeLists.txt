# The project of docs/guide.md and docs/recipes.md.
cmake_minimum_required(VERSION 3.20)
project(digest C)

add_library(digest digest.c)
add_executable(app main.c)
add_executable(server server.c)
target_link_libraries(app digest)
target_link_libraries(server digest)
