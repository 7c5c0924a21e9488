#pragma once

#include <boost/json/value.hpp>
#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "runner/source_tree.h"

namespace assay {

// Returns a native result as JSON, with secrets masked.
std::string MaskedText(const boost::json::value& data, const SecretMask& mask);

// Stores one start's native results and the files that its tests write, a part at a time, and
// brings back every runner's for the one that goes on. A unit is accounted for only once its part
// is stored, so whatever the platform counts as done can be fed to a main process. A sole runner
// keeps them to itself.
class NativeResults {
 public:
  // Gives a stored result's `list` and `unit` as this runner's adapter knows them.
  using Renumber = std::function<boost::json::object(int section, std::optional<UnitIndex> unit)>;

  // `parts` counts those of the whole attempt. `framework` is the process that opened the start.
  NativeResults(const Attempt& attempt, SourceTree tree, int& parts, pid_t framework);

  // Call it when a worker gets tests. The first call notes what the tree held before them.
  void OnWork(int section, bool retry);
  // `data` is from MaskedText. If `hold`, it is stored only once its unit is done.
  void Add(int section, std::optional<UnitIndex> unit, std::string_view data, bool hold);
  void Done(UnitIndex unit);
  // For a unit that will run again from its start.
  void Drop(UnitIndex unit) { held_.erase(unit); }
  // Keeps what a unit has sent, though it is not done.
  void Keep(UnitIndex unit);

  // When the units that are done should be stored. TimePoint::max() while there are none.
  [[nodiscard]] TimePoint due() const { return done_.empty() ? TimePoint::max() : due_; }
  Result<> Store();

  struct Gathered {
    Path natives;
    std::vector<std::string> written;    // By any runner's tests.
    std::vector<std::string> conflicts;  // Files that two runners changed in different ways.
  };
  // Fetches the parts, and puts other runners' files in this tree.
  Result<Gathered> Gather(std::span<const Part> parts, const Renumber& renumber);

 private:
  const Attempt& attempt_;
  SourceTree tree_;
  int& parts_;
  pid_t framework_;
  std::optional<int> section_;  // Empty until there has been work.
  bool retry_ = false;
  TreeState stored_;
  std::map<UnitIndex, std::string> held_;
  std::string lines_;
  std::vector<UnitIndex> done_;
  TimePoint due_;
};

}  // namespace assay
