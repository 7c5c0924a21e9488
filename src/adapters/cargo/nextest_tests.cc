#include "adapters/cargo/nextest_tests.h"

#include "adapters/cargo/nextest_command.h"
#include "adapters/cargo/test_program.h"
#include "adapters/client/decoding.h"
#include "adapters/native/raw_profiles.h"
#include "schema/json.h"

namespace assay::cargo {

void NextestTests::Add(const boost::json::value& listed, const CargoStart& start) {
  const std::string path = TextAt(listed, "program");
  if (!programs_.contains(path)) {
    const Path folder = TextAt(listed, "folder");
    const std::string package = TextAt(listed, "package");
    Program program{.target = RustTarget(path, folder, package, start.start.folder),
                    .package = package};
    client::ChildSpec launch{
        .environment = client::WithChanges({}, client::ChangesAt(listed, "variables")),
        .folder = folder};
    for (const boost::json::value& word : ItemsAt(listed, "argv")) {
      if (word != "--ignored") launch.argv.emplace_back(word.as_string());
    }
    if (start.start.SendsNatives())
      program.profile_pattern = ProfilePattern(path, folder, launch.environment);
    if (start.start.reuse) program.definition = start.DigestOfLaunch(launch);
    programs_.emplace(path, std::move(program));
  }
  Program& program = programs_.at(path);
  for (const std::string& name : ListedNames(TextAt(listed, "listing"))) {
    program.names.insert(name);
    if (FlagAt(listed, "ignored")) program.ignored.insert(name);
  }
}

std::vector<client::Unit> NextestTests::MakeUnits() {
  std::vector<client::Unit> units;
  for (const auto& [path, program] : programs_) {
    for (const std::string& name : program.names) {
      positions_[{path, name}] = tests_.size();
      client::Unit& unit = units.emplace_back(program.target.UnitFor(name));
      unit.select = NextestFilter(program.package, name);
      tests_.push_back({.program = &program, .name = name, .file = unit.file});
      if (!program.definition.empty())
        unit.definition = program.definition + (tests_.back().ignored() ? " ignored" : "");
    }
  }
  return units;
}

std::optional<client::Position> NextestTests::Find(const std::string& program,
                                                   const std::string& name) const {
  const auto found = positions_.find({program, name});
  return found == positions_.end() ? std::nullopt : std::optional(found->second);
}

}  // namespace assay::cargo
