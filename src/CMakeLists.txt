assay_module(base USES Boost::url)
assay_module(model USES assay_base Boost::json)

assay_module(control USES assay_model)
assay_module(results USES assay_model)
assay_module(formats USES assay_model ${YAML_LIBRARY} ZLIB::ZLIB ${CSV_LIBRARY} ${EXPAT_LIBRARY} ${RE2_LIBRARY})

assay_module(execution USES assay_model)
assay_module(store USES assay_control SQLite::SQLite3)
assay_module(frameworks USES assay_formats)
assay_embed(store/migrations/0001_runs.sql)
assay_embed(frameworks/pytest/assay_pytest_plugin.py)

assay_module(platform USES assay_execution assay_store assay_results)
assay_module(server USES assay_platform)

assay_module(cli USES assay_server assay_frameworks)
set_source_files_properties(cli/options.cc PROPERTIES COMPILE_DEFINITIONS ASSAY_VERSION="${PROJECT_VERSION}")
add_executable(assay cli/main.cc)
target_link_libraries(assay assay_cli)

assay_module(runner USES assay_frameworks)
add_executable(assay-runner runner/main.cc)
target_link_libraries(assay-runner assay_runner)
if(NOT ASSAY_SANITIZE)
  target_link_options(assay-runner PRIVATE -static-pie)
endif()
