#pragma once

#include <boost/json/array.hpp>
#include <boost/json/object.hpp>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "frameworks/shard.h"

namespace assay {

struct ToolSettings {
  bool whole_files = false;  // Files are the units, and their cases are learnt by running them.
  bool coverage = false;
  bool uses_workers = false;
  int stop_after = 0;
  Path output_folder;
  std::vector<std::string> web_servers;
};

// What a JavaScript tool found when it was asked to list.
class SourceCatalogue {
 public:
  // Takes a `settings`, `source`, `case` or `loaded` event. Throws on a malformed one.
  void Hear(std::string_view kind, const boost::json::object& event);
  // Ends the listing. A unit's place in the result is its position from then on.
  std::vector<Unit> Close();

  [[nodiscard]] const ToolSettings& settings() const { return settings_; }
  // Files that the tool selected, and of whose cases it said nothing.
  [[nodiscard]] std::vector<std::string> Unloaded() const;
  [[nodiscard]] std::size_t size() const { return places_.size(); }
  [[nodiscard]] const std::string& FileId(Position position) const;
  // The tool's own id for a case, where it has one.
  [[nodiscard]] std::string Token(Position position) const;
  // The arguments that run a unit again.
  [[nodiscard]] std::vector<std::string> Again(Position position) const;
  // The `sources` of a job, as assay_channel.cjs describes them.
  [[nodiscard]] boost::json::array Describe(const std::vector<Task>& tasks) const;

 private:
  struct Case {
    std::string name;
    std::string token;
    std::vector<std::string> bonds;
    std::vector<std::string> again;
  };
  struct Source {
    std::string key;
    std::string id;
    std::string file;
    std::vector<std::string> again;
    std::vector<Case> cases;
    bool loaded = false;
    bool last = false;  // It comes after the files that it is bonded to.
  };
  struct Place {
    const Source* source = nullptr;
    const Case* test = nullptr;  // Null for a whole file.
  };

  ToolSettings settings_;
  std::map<std::string, Source> sources_;
  std::vector<Place> places_;
};

}  // namespace assay
