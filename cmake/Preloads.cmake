# assay_preload(PATH SOURCE [LINK_OPTION...]) builds a library for LD_PRELOAD, and embeds it under PATH.
# It is loaded into the user's programs, so it links to nothing and has none of the project's options.
function(assay_preload path source)
  cmake_path(GET path STEM name)
  add_library(${name} MODULE ${source})
  target_include_directories(${name} PRIVATE ${PROJECT_SOURCE_DIR}/src)
  set_target_properties(${name} PROPERTIES LINK_OPTIONS "" COMPILE_OPTIONS "")
  target_compile_options(${name} PRIVATE -O2 -Wall -Wextra -Werror -fno-builtin -fno-exceptions -fno-rtti
    -fno-stack-protector -fvisibility=hidden -U_FORTIFY_SOURCE -U_GLIBCXX_ASSERTIONS)
  target_link_options(${name} PRIVATE -nostdlib -s ${ARGN})
  assay_adapter_file(${path} ${name})
endfunction()

# `initfirst` runs it before any other library, and before a sanitizer starts.
assay_preload(native/assay_intercept.so adapters/native/intercept/main.cc -Wl,-z,initfirst)
assay_preload(ctest/assay_launcher.so adapters/ctest/launcher/main.cc)
assay_preload(pytest/python/assay_probe.so adapters/pytest/probe/main.cc)
