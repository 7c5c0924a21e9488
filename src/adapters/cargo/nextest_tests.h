#pragma once

#include <boost/json/value.hpp>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "adapters/cargo/cargo_start.h"
#include "adapters/cargo/rust_target.h"

namespace assay::cargo {

// The tests that the programs list for nextest, before its filters. Each is a unit, and one that
// nextest then passes over turns out to hold no test.
class NextestTests {
 public:
  struct Program {
    RustTarget target;
    std::string package;
    Path profile_pattern;    // Set only where coverage has to be carried elsewhere.
    std::string definition;  // How nextest starts it. Set only for reuse.
    std::set<std::string> names;
    std::set<std::string> ignored;
  };
  struct Test {
    const Program* program = nullptr;
    std::string name;
    std::string file;

    [[nodiscard]] bool ignored() const { return program->ignored.contains(name); }
  };

  // Takes a hook's `listed` message.
  void Add(const boost::json::value& listed, const CargoStart& start);
  // Numbers the tests. None may be added afterwards.
  std::vector<client::Unit> MakeUnits();

  [[nodiscard]] std::size_t size() const { return tests_.size(); }
  [[nodiscard]] const Test& at(client::Position position) const { return tests_.at(position); }
  [[nodiscard]] std::optional<client::Position> Find(const std::string& program,
                                                     const std::string& name) const;

 private:
  std::map<std::string, Program> programs_;  // By path.
  std::vector<Test> tests_;
  std::map<std::pair<std::string, std::string>, client::Position> positions_;
};

}  // namespace assay::cargo
