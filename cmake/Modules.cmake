# These take half of the time that an ordinary file needs, so they are compiled once.
set(COMMON_HEADERS <algorithm> <array> <chrono> <expected> <filesystem> <functional> <map> <memory>
  <mutex> <optional> <ranges> <set> <span> <string> <unordered_map> <vector> <fmt/core.h> <boost/json/value.hpp>)
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/common_headers.cc CONTENT "")
add_library(common_headers OBJECT ${PROJECT_BINARY_DIR}/common_headers.cc)
target_link_libraries(common_headers Boost::json)
target_precompile_headers(common_headers PRIVATE ${COMMON_HEADERS})

# assay_module(FOLDER [USES targets...]) makes the library assay_FOLDER from the sources in
# src/FOLDER. Files that end in _test.cc go to the unit tests instead, and main.cc to a program.
function(assay_module folder)
  cmake_parse_arguments(module "" "" "USES" ${ARGN})
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/src/${folder}/*.cc)
  list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
  add_library(assay_${folder} STATIC ${sources})
  target_include_directories(assay_${folder} PUBLIC ${PROJECT_SOURCE_DIR}/src ${PROJECT_BINARY_DIR}/embedded)
  target_link_libraries(assay_${folder} PUBLIC Boost::json ${module_USES})
  target_precompile_headers(assay_${folder} REUSE_FROM common_headers)
endfunction()

# Lets C++ include src/FILE as a string literal, by the name "FILE.inc".
function(assay_embed file)
  set(source ${PROJECT_SOURCE_DIR}/src/${file})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${source})
  file(READ ${source} text)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/embedded/${file}.inc CONTENT "R\"embedded(@text@)embedded\"" @ONLY)
endfunction()
