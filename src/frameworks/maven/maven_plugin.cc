#include "frameworks/maven/maven_plugin.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <string_view>
#include <vector>

namespace assay {
namespace {

constexpr auto kJavaSources = std::to_array<std::string_view>({
#include "frameworks/maven/java/assay_capture.java.inc"
    ,
#include "frameworks/maven/java/assay_extension.java.inc"
    ,
#include "frameworks/maven/java/assay_link.java.inc"
    ,
#include "frameworks/maven/java/assay_listener.java.inc"
    ,
#include "frameworks/maven/java/assay_selection.java.inc"
    ,
#include "frameworks/maven/java/assay_unit.java.inc"
});

constexpr std::string_view kJavaDeclarations =
#include "frameworks/maven/java/assay_declarations.java.inc"
    ;

constexpr std::string_view kPlexusComponents = R"(<component-set><components><component>
  <role>org.apache.maven.execution.MojoExecutionListener</role>
  <role-hint>assay</role-hint>
  <implementation>assay.Extension</implementation>
</component></components></component-set>
)";

Result<> WriteInNewFolder(const Path& file, std::string_view text) {
  ASSAY_TRY(MakeFolder(file.parent_path()));
  return WriteFile(file, text);
}

// Puts it where javac expects its type.
Result<Path> WriteJavaSource(const Path& root, const std::string& source) {
  static const RE2 kType(R"((?ms)^package ([\w.]+);.*?^(?:\w+ )*(?:class|interface) (\w+))");
  std::string package;
  std::string type;
  if (!RE2::PartialMatch(source, kType, &package, &type)) return Invalid("not a Java source");
  std::ranges::replace(package, '.', '/');
  Path file = root / package / (type + ".java");
  ASSAY_TRY(WriteInNewFolder(file, source));
  return file;
}

// Returns the sources to compile.
Result<std::vector<std::string>> LayOutPlugin(const Path& folder, const Path& sources) {
  const Path services = folder / "junit/META-INF/services";
  ASSAY_TRY(MakeFolder(folder / "classes"));
  ASSAY_TRY(WriteInNewFolder(folder / "maven/META-INF/plexus/components.xml", kPlexusComponents));
  ASSAY_TRY(WriteInNewFolder(services / "org.junit.platform.launcher.TestExecutionListener",
                             "assay.Listener\n"));
  ASSAY_TRY(WriteInNewFolder(services / "org.junit.platform.launcher.PostDiscoveryFilter",
                             "assay.Selection\n"));

  constexpr std::string_view kStart = "\npackage ";
  for (std::size_t at = kJavaDeclarations.find(kStart); at != std::string_view::npos;) {
    const std::size_t next = kJavaDeclarations.find(kStart, at + 1);
    ASSAY_TRY(WriteJavaSource(sources, std::string(kJavaDeclarations.substr(at, next - at))));
    at = next;
  }
  std::vector<std::string> files;
  for (const std::string_view source : kJavaSources) {
    const Path file = ASSAY_TRY(WriteJavaSource(sources, std::string(source)));
    files.push_back(file);
  }
  return files;
}

// As Maven finds its own JDK.
std::string JavaCompiler(const Environment& environment) {
  const auto home = environment.find("JAVA_HOME");
  return home == environment.end() || home->second.empty() ? "javac" : home->second + "/bin/javac";
}

}  // namespace

bool MavenPlugin::Compile(Shard& shard) const {
  const Path sources = shard.NewFile("java");
  const auto files = LayOutPlugin(folder_, sources);
  if (!files) {
    shard.GiveUp(Cause::kEnvironment, files.error().message);
    return false;
  }
  std::vector<std::string> argv = {JavaCompiler(shard.environment()), "-J-XX:TieredStopAtLevel=1",
                                   "-Xlint:-options", "-proc:none", "-implicit:none"};
  argv.insert(argv.end(), {"-source", "8", "-target", "8", "-classpath", sources.native(), "-d",
                           (folder_ / "classes").native()});
  argv.insert(argv.end(), files->begin(), files->end());
  const Termination end = shard.Run({.argv = argv});
  if (!end.cut_short && !end.status.Is(0)) {
    shard.GiveUp(Cause::kEnvironment,
                 Format("{} {} on Assay's extension for Maven, which needs JDK 8 or later",
                        argv.front(), end.status.Describe()));
  }
  return shard.Conclude({});
}

std::string MavenPlugin::MavenClassPath() const {
  return Format("{0}/classes:{0}/maven", folder_.native());
}

std::string MavenPlugin::TestClassPath() const {
  return Format("{0}/classes:{0}/junit", folder_.native());
}

}  // namespace assay
