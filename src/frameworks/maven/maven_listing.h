#pragma once

#include <boost/json/value.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frameworks/shard.h"

namespace assay {

// What Maven found when it went through the command without running a test.
class MavenListing {
 public:
  void Hear(const boost::json::value& event);

  [[nodiscard]] const Listing& listing() const { return listing_; }
  // How the plugin names a unit.
  [[nodiscard]] const std::string& KeyOf(Position position) const { return keys_[position]; }
  [[nodiscard]] std::optional<Position> Find(const std::string& key) const;
  // The options with which bare Maven runs a unit.
  [[nodiscard]] std::string OptionsFor(Position position) const;
  // A module whose tests ran all the same, out of the plugin's sight.
  [[nodiscard]] const std::optional<std::string>& out_of_reach() const { return out_of_reach_; }

 private:
  struct Selector {
    std::string test;  // "Class#method".
    bool integration = false;
  };

  Listing listing_{.framework = "maven", .dispatch = Dispatch::kBatch};
  std::vector<std::string> keys_;
  std::vector<Selector> selectors_;
  std::map<std::string, Position> positions_;
  std::string module_;
  bool integration_ = false;
  std::optional<std::string> out_of_reach_;
};

}  // namespace assay
