include(${PROJECT_SOURCE_DIR}/cmake/Adapters.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Preloads.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/Maven.cmake)
assay_embed_migrations(store/migrations)
assay_embed(api/openapi.yaml)

# Git is asked at every build, and the file changes only when its answer does.
add_custom_target(ask_version BYPRODUCTS version.cc
  COMMAND ${CMAKE_COMMAND} -DVERSION=${PROJECT_VERSION} -DSOURCE=${PROJECT_SOURCE_DIR}
    -P ${PROJECT_SOURCE_DIR}/cmake/Version.cmake)
add_library(assay_version STATIC ${CMAKE_CURRENT_BINARY_DIR}/version.cc)
target_include_directories(assay_version PRIVATE .)

# Every source is found by itself, so a new file or folder needs no line here. Code that runs for
# each test or each result is optimised fully. The rest compiles much faster with less.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "(_test|/main)\\.cc$")
set(hot_folders base engine model reports scheduler scheduler/quota schema sql store tables
  features/autoscaling/rules features/flakes/rules features/reuse/rules runner/trace
  features/selection/rules features/triage/rules)
list(JOIN hot_folders | hot_folders)
set(hot_sources ${sources})
list(FILTER hot_sources INCLUDE REGEX "/src/(${hot_folders})/[^/]+$")
list(REMOVE_ITEM sources ${hot_sources})
assay_objects(assay_hot ${hot_sources})
assay_objects(assay_cold ${sources})
target_compile_options(assay_cold PRIVATE $<$<CONFIG:Release>:-O1>)

# A program takes from this archive only the folders that it uses.
add_library(assay_code STATIC $<TARGET_OBJECTS:assay_hot> $<TARGET_OBJECTS:assay_cold>)
target_include_directories(assay_code PUBLIC .)
target_link_libraries(assay_code PUBLIC assay_adapter_files Boost::json Boost::url ${YAML_LIBRARY}
  ${CSV_LIBRARY} ${EXPAT_LIBRARY} ${RE2_LIBRARY} ${ARCHIVE_LIBRARY} ${ZSTD_LIBRARY} ZLIB::ZLIB)
add_library(assay_all INTERFACE)
target_link_libraries(assay_all INTERFACE assay_code assay_pages assay_version CURL::libcurl
  OpenSSL::SSL OpenSSL::Crypto SQLite::SQLite3 PostgreSQL::PostgreSQL LibArchive::LibArchive
  prometheus-cpp::core ${CCTZ_LIBRARY})

add_executable(assay apps/assay/main.cc)
target_link_libraries(assay assay_all)

add_executable(assay-runner apps/runner/main.cc)
target_link_libraries(assay-runner assay_code -l:libssl.a -l:libcrypto.a)
if(NOT ASSAY_SANITIZE)
  target_link_options(assay-runner PRIVATE -static-pie)
endif()

foreach(program admission-bench capacity-bench expat-bench pages-fill selection-bench)
  string(REPLACE - _ source ${program})
  add_executable(${program} ${PROJECT_SOURCE_DIR}/bench/${source}.cc)
  target_link_libraries(${program} assay_all)
  set_target_properties(${program} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bench)
endforeach()

file(GLOB fault_sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tests/faults/*.cc)
assay_batches(batches test ${fault_sources})
add_executable(fault-simulation ${batches})
target_link_libraries(fault-simulation assay_all)
target_compile_options(fault-simulation PRIVATE -O1)
set_target_properties(fault-simulation PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)

find_package(GTest)
if(GTest_FOUND)
  include(GoogleTest)
  file(GLOB_RECURSE unit_tests CONFIGURE_DEPENDS *_test.cc)
  assay_batches(batches test ${unit_tests})
  add_executable(assay-unit-tests ${batches})
  target_compile_options(assay-unit-tests PRIVATE -O0)
  target_precompile_headers(assay-unit-tests PRIVATE ${COMMON_HEADERS} <gmock/gmock.h>)
  target_link_libraries(assay-unit-tests assay_all GTest::gmock GTest::gtest_main)
  set_target_properties(assay-unit-tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
  gtest_discover_tests(assay-unit-tests DISCOVERY_TIMEOUT 60 TEST_FILTER -DISABLED_*)

  add_executable(scripted-gtest ${PROJECT_SOURCE_DIR}/tests/support/scripted_gtest.cc)
  target_link_libraries(scripted-gtest GTest::gtest)
  set_target_properties(scripted-gtest PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
endif()
