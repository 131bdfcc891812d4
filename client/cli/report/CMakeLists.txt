find_file(CHART_LIBRARY chart.min.js HINTS /usr/share/javascript/chart.js)

file(READ page.css page_style)
file(READ page.js page_script)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS page.css page.js)
if(CHART_LIBRARY)
  file(READ ${CHART_LIBRARY} chart_library)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${CHART_LIBRARY})
else()
  message(STATUS "Chart.js 3 was not found, so HTML reports will have no charts")
endif()
configure_file(page_files.cpp.in page_files.cpp @ONLY)
truecost_library(truecost_page_files SOURCES ${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp)
set_source_files_properties(${CMAKE_CURRENT_BINARY_DIR}/page_files.cpp
  PROPERTIES COMPILE_OPTIONS -Wno-overlength-strings)

truecost_library(truecost_report
  SOURCES calibration_section.cpp csv_writer.cpp explanation.cpp html_writer.cpp job_json.cpp
    gain_section.cpp job_section.cpp mispredictions.cpp quantities.cpp rejections.cpp sentences.cpp
    sweep_section.cpp text_writer.cpp tune_section.cpp wording.cpp
  PUBLIC truecost_printable truecost_store_reader nlohmann_json::nlohmann_json
  PRIVATE truecost_demangle truecost_marshal truecost_page_files re2::re2 llvm_headers LLVMSupport)
