add_executable(truecost
  daemon_arguments.cpp job_arguments.cpp main.cpp plan_arguments.cpp report_arguments.cpp)
target_link_libraries(truecost PRIVATE truecost_commands CLI11::CLI11)
# Optimizing CLI11's templates takes longer than all the command lines that they will ever parse.
target_compile_options(truecost PRIVATE -O0)
