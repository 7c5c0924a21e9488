#include "frameworks/maven/maven_listing.h"

#include <algorithm>

#include "base/text.h"
#include "formats/json.h"

namespace assay {

void MavenListing::Hear(const boost::json::value& event) {
  const std::string kind = TextAt(event, "event");
  if (kind == "executing") {
    module_ = TextAt(event, "module");
    integration_ = FlagAt(event, "integration");
    listing_.stop_after_failures =
        std::max(listing_.stop_after_failures, static_cast<int>(IntegerAt(event, "stopAfter")));
  } else if (kind == "executed" && FlagAt(event, "ranTests")) {
    out_of_reach_ = (Path(module_) / "pom.xml").lexically_normal().native();
  } else if (kind == "unit" && positions_.emplace(TextAt(event, "unit"), keys_.size()).second) {
    keys_.push_back(TextAt(event, "unit"));
    selectors_.push_back({.test = TextAt(event, "selector"), .integration = integration_});
    listing_.units.push_back({.id = TextAt(event, "id"), .file = TextAt(event, "file")});
  }
}

std::optional<Position> MavenListing::Find(const std::string& key) const {
  const auto found = positions_.find(key);
  if (found == positions_.end()) return std::nullopt;
  return found->second;
}

// The other modules have no such test, which is an error unless it is allowed.
std::string MavenListing::OptionsFor(Position position) const {
  const Selector& selector = selectors_[position];
  return Format("{} -D{}.failIfNoSpecifiedTests=false",
                ShellQuote((selector.integration ? "-Dit.test=" : "-Dtest=") + selector.test),
                selector.integration ? "failsafe" : "surefire");
}

}  // namespace assay
