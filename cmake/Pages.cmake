# Builds web/ in a copy, which leaves the checkout alone, and makes the library assay_pages of it.
find_program(NPM npm REQUIRED)
set(web ${PROJECT_SOURCE_DIR}/web)
set(copy ${PROJECT_BINARY_DIR}/web)
file(MAKE_DIRECTORY ${copy})

set(package_files ${web}/package.json ${web}/package-lock.json ${web}/.npmrc)
add_custom_command(OUTPUT ${copy}/installed.txt DEPENDS ${package_files} WORKING_DIRECTORY ${copy}
  COMMAND ${CMAKE_COMMAND} -E copy ${package_files} .
  COMMAND ${NPM} ci --omit=dev --ignore-scripts --prefer-offline --loglevel error
  COMMAND ${CMAKE_COMMAND} -E touch installed.txt
  COMMENT "Installing the pages' npm packages")

file(GLOB_RECURSE page_sources CONFIGURE_DEPENDS ${web}/src/*)
list(FILTER page_sources EXCLUDE REGEX "\\.(d|test)\\.ts$")
set(build_files ${web}/build.js ${web}/index.html ${web}/tsconfig.json ${web}/vite.config.js)
add_custom_command(OUTPUT ${copy}/page_files.cc WORKING_DIRECTORY ${copy}
  DEPENDS ${copy}/installed.txt ${page_sources} ${build_files} ${PROJECT_SOURCE_DIR}/cmake/EmbedPages.cmake
  COMMAND ${CMAKE_COMMAND} -E rm -rf src
  COMMAND ${CMAKE_COMMAND} -E copy_directory ${web}/src src
  COMMAND ${CMAKE_COMMAND} -E copy ${build_files} .
  COMMAND ${NPM} run --silent build
  COMMAND ${CMAKE_COMMAND} -P ${PROJECT_SOURCE_DIR}/cmake/EmbedPages.cmake
  COMMENT "Building the pages")

add_library(assay_pages STATIC ${copy}/page_files.cc)
target_include_directories(assay_pages PRIVATE ${PROJECT_SOURCE_DIR}/src)
