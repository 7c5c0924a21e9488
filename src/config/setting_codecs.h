#pragma once

// The codecs that several sections of platform.yaml share.

#include "base/files.h"
#include "model/codecs.h"
#include "model/config.h"
#include "schema/yaml_reading.h"

namespace assay {

// Whoever sets a cluster up reads platform.yaml too, and has none of the server's keys.
enum class ServerFiles : std::uint8_t { kHere, kElsewhere };

// What the sections of platform.yaml know of the whole. It must outlive the codecs that use it.
struct PlatformContext {
  const Config& config;  // The keys that have been read so far.
  Path folder;           // Of the file.
  ServerFiles files = ServerFiles::kHere;

  // A path, which starts at the file's folder unless it is absolute.
  [[nodiscard]] schema::Codec<std::string> AnyPath() const;
  // The same for a file that must exist.
  [[nodiscard]] schema::Codec<std::string> ExistingFile() const;
  // A tenant's name, or *.
  [[nodiscard]] schema::Codec<std::string> TenantName() const;
  [[nodiscard]] Result<> CheckTenant(const std::string& name, const yaml::Entry& entry) const;
};

// One of two words, of which the second means true.
schema::Codec<bool> Either(std::string no, std::string yes);
schema::Codec<Duration> AtMost(Duration most,
                               const schema::Codec<Duration>& codec = DurationText());
// A duration, or 0.
schema::Codec<Duration> DelayText();
// A host or a network, with an optional port.
schema::Codec<std::string> DestinationText();

// A list of mappings with distinct names.
template <typename T>
schema::Codec<std::vector<T>> NamedItems(schema::Codec<T> item) {
  return schema::Checked(schema::ListOf(std::move(item)),
                         [](std::vector<T>& items, const yaml::Entry& list) -> Result<> {
                           return yaml::RefuseRepeatedNames(list, items, yaml::ItemsOrOne(list));
                         });
}

// Returns whether a mapping has this key, with a value.
inline bool Has(const yaml::Entry& mapping, std::string_view key) {
  return !mapping.At(key).value.IsNull();
}

}  // namespace assay
