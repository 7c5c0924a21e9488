#pragma once

#include <string>
#include <string_view>

#include "features/reuse/rules/pack.h"

// The bytes of packs. They are a cache: a pack of another version does not decode, and its tests
// run again.
namespace assay::reuse {

std::string EncodePack(const Pack& pack);
// Fails with kInvalid unless the pack is whole, and refers only to what it holds.
Result<Pack> DecodePack(std::string_view bytes);

std::string EncodeBody(const EntryBody& body);
Result<EntryBody> DecodeBody(std::string_view bytes);

// Zstandard, with a checksum.
std::string Compress(std::string_view bytes);
Result<std::string> Decompress(std::string_view bytes);

}  // namespace assay::reuse
