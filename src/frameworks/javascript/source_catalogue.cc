#include "frameworks/javascript/source_catalogue.h"

#include <algorithm>
#include <tuple>

#include "base/text.h"
#include "frameworks/script_line.h"

namespace assay {

void SourceCatalogue::Hear(std::string_view kind, const boost::json::object& event) {
  const std::string key = EventText(event, "key");
  if (kind == "settings") {
    settings_.whole_files |= EventFlag(event, "wholeFiles");
    settings_.coverage |= EventFlag(event, "coverage");
    settings_.uses_workers |= EventFlag(event, "usesWorkers");
    if (const auto* limit = event.if_contains("stopAfter"); limit != nullptr && limit->is_number())
      settings_.stop_after = limit->to_number<int>();
    settings_.output_folder = EventText(event, "outputFolder");
    settings_.web_servers = EventTexts(event, "webServers");
  } else if (kind == "source") {
    sources_.try_emplace(key, Source{.key = key,
                                     .id = EventText(event, "id"),
                                     .file = EventText(event, "file"),
                                     .again = EventTexts(event, "again")});
  } else if (kind == "case") {
    Source& source = sources_.at(key);
    source.last = EventFlag(event, "last");
    source.cases.push_back({.name = EventText(event, "name"),
                            .token = EventText(event, "token"),
                            .bonds = EventTexts(event, "bonds"),
                            .again = EventTexts(event, "again")});
  } else {
    sources_.at(key).loaded = true;
  }
}

std::vector<Unit> SourceCatalogue::Close() {
  std::vector<const Source*> ordered;
  ordered.reserve(sources_.size());
  for (const auto& [key, source] : sources_) ordered.push_back(&source);
  std::ranges::stable_sort(ordered, {}, [](const Source* source) {
    return std::tie(source->last, source->file, source->id);
  });
  std::vector<Unit> units;
  for (const Source* source : ordered) {
    if (settings_.whole_files) {
      units.push_back({.id = source->id, .file = source->file});
      places_.push_back({.source = source});
    }
    for (const Case& test : source->cases) {
      units.push_back({.id = Format("{} > {}", source->id, test.name),
                       .file = source->file,
                       .bonds = test.bonds});
      places_.push_back({.source = source, .test = &test});
    }
  }
  return units;
}

std::vector<std::string> SourceCatalogue::Unloaded() const {
  std::vector<std::string> ids;
  for (const auto& [key, source] : sources_) {
    if (!source.loaded && !settings_.whole_files) ids.push_back(source.id);
  }
  return ids;
}

const std::string& SourceCatalogue::FileId(Position position) const {
  return places_[position].source->id;
}

std::string SourceCatalogue::Token(Position position) const {
  const Case* test = places_[position].test;
  return test == nullptr ? "" : test->token;
}

std::vector<std::string> SourceCatalogue::Again(Position position) const {
  const auto& [source, test] = places_[position];
  std::vector<std::string> words = source->again;
  if (test != nullptr) words.insert(words.end(), test->again.begin(), test->again.end());
  return words;
}

boost::json::array SourceCatalogue::Describe(const std::vector<Task>& tasks) const {
  boost::json::array described;
  std::map<const Source*, std::size_t> indices;
  for (const Task& task : tasks) {
    const auto& [source, test] = places_[task.position];
    const auto [entry, is_new] = indices.try_emplace(source, described.size());
    if (is_new) {
      boost::json::array cases;
      for (const Case& listed : source->cases)
        cases.push_back({{"name", listed.name}, {"token", listed.token}, {"position", nullptr}});
      described.push_back(
          {{"key", source->key}, {"position", nullptr}, {"cases", std::move(cases)}});
    }
    boost::json::value& file = described[entry->second];
    boost::json::value& unit =
        test == nullptr ? file : file.at("cases").at(test - source->cases.data());
    unit.at("position") = task.position;
  }
  return described;
}

}  // namespace assay
