// Expat with handlers that only count: the least that reading an XML file can cost.

#include <expat.h>

#include <cstdint>
#include <memory>
#include <string_view>

#include "base/files.h"

int main(int argc, char** argv) {
  if (argc != 2) return 2;
  const std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> expat(
      XML_ParserCreate(nullptr), XML_ParserFree);
  std::int64_t events = 0;
  const auto count = [](void* sum, auto...) { ++*static_cast<std::int64_t*>(sum); };
  XML_SetUserData(expat.get(), &events);
  XML_SetElementHandler(expat.get(), count, count);
  XML_SetCharacterDataHandler(expat.get(), count);
  const auto feed = [&](std::string_view chunk) -> assay::Result<> {
    if (XML_Parse(expat.get(), chunk.data(), static_cast<int>(chunk.size()),
                  chunk.empty() ? 1 : 0) == XML_STATUS_OK)
      return {};
    return assay::Invalid("broken XML");
  };
  return assay::ReadChunks(argv[1], feed) && feed({}) && events > 0 ? 0 : 1;
}
