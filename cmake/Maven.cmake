# Builds the jars of the Maven adapter, for Java 8, and embeds them.
find_package(Java 9 REQUIRED COMPONENTS Development)
set(ASSAY_JAVA_LIBRARIES /usr/share/java CACHE PATH "The folder with Maven's and JUnit's jars")
set(java ${PROJECT_SOURCE_DIR}/src/adapters/maven/java)

# assay_jar(NAME [WITH folders...] [USES names...] [LIBRARIES jars...]) makes maven/NAME.jar from
# java/NAME and the other folders. Only the classes of the package assay go into it.
function(assay_jar name)
  cmake_parse_arguments(jar "" "" "WITH;USES;LIBRARIES" ${ARGN})
  list(TRANSFORM jar_WITH REPLACE ".+" "${java}/\\0/*")
  list(TRANSFORM jar_LIBRARIES REPLACE ".+" "${ASSAY_JAVA_LIBRARIES}/\\0.jar")
  list(TRANSFORM jar_USES REPLACE ".+" "${CMAKE_CURRENT_BINARY_DIR}/maven/\\0.jar")
  list(APPEND jar_LIBRARIES ${jar_USES})
  list(JOIN jar_LIBRARIES ":" class_path)
  file(GLOB_RECURSE inputs CONFIGURE_DEPENDS ${java}/${name}/* ${jar_WITH})
  set(sources ${inputs})
  list(FILTER sources INCLUDE REGEX "\\.java$")
  set(classes ${CMAKE_CURRENT_BINARY_DIR}/maven/${name})
  if(EXISTS ${java}/${name}/MANIFEST.MF)
    set(resources --manifest ${java}/${name}/MANIFEST.MF)
  elseif(EXISTS ${java}/${name}/META-INF)
    set(resources -C ${java}/${name} META-INF)
  else()
    set(resources --no-manifest)
  endif()
  add_custom_command(OUTPUT ${classes}.jar DEPENDS ${inputs} ${jar_USES} VERBATIM
    COMMAND ${CMAKE_COMMAND} -E rm -rf ${classes}
    COMMAND ${Java_JAVAC_EXECUTABLE} -J-XX:TieredStopAtLevel=1 --release 8 -encoding UTF-8 -proc:none
      -Xlint:all,-classfile,-options,-path,-try -Werror --class-path "${classes}:${class_path}" -d ${classes} ${sources}
    COMMAND ${Java_JAR_EXECUTABLE} --create --no-compress --file ${classes}.jar ${resources} -C ${classes} assay
    COMMENT "Building maven/${name}.jar")
  assay_adapter_file(maven/${name}.jar ${classes}.jar)
endfunction()

assay_jar(agent WITH marks)
assay_jar(watcher WITH classfile marks)
assay_jar(extension WITH classfile json marks LIBRARIES atinject-jsr330-api maven3-artifact maven3-core
  maven3-model maven3-plugin-api maven-resolver-api plexus-classworlds plexus-utils2 sisu-inject sisu-plexus
  slf4j-api)
assay_jar(fork WITH json declarations USES watcher LIBRARIES apiguardian-api junit-platform-commons
  junit-platform-engine junit-platform-launcher)

# The watcher goes on the boot class path, where a manifest would hide the project's own. So the
# manifest that starts it has a jar to itself.
set(starter ${CMAKE_CURRENT_BINARY_DIR}/maven/starter.jar)
add_custom_command(OUTPUT ${starter} DEPENDS ${java}/starter/MANIFEST.MF VERBATIM
  COMMAND ${Java_JAR_EXECUTABLE} --create --file ${starter} --manifest ${java}/starter/MANIFEST.MF
  COMMENT "Building maven/starter.jar")
assay_adapter_file(maven/starter.jar ${starter})
