add_executable(truecost
  daemon_arguments.cpp job_arguments.cpp main.cpp plan_arguments.cpp report_arguments.cpp)
target_link_libraries(truecost PRIVATE truecost_commands CLI11::CLI11)
# LLVM's libraries name others, such as Z3, that would only slow each start.
target_link_options(truecost PRIVATE LINKER:--as-needed)
# Optimizing CLI11's templates takes longer than all the command lines that they will ever parse.
target_compile_options(truecost PRIVATE -O0)
