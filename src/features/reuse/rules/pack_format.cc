#include "features/reuse/rules/pack_format.h"

#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <concepts>
#include <cstring>
#include <memory>
#include <tuple>

namespace assay::reuse {
namespace {

constexpr std::string_view kPackMagic = "assay reuse 2\n";
constexpr std::size_t kMaxPlainBytes = 1U << 30U;

template <typename T, typename U>
concept Is = std::same_as<std::remove_const_t<T>, U>;

// Each of these lists the members that are stored, for both directions.
auto Members(Is<Input> auto& x) { return std::tie(x.kind, x.name, x.value); }
auto Members(Is<InputSet> auto& x) { return std::tie(x.parent, x.inputs); }
auto Members(Is<GroupKey> auto& x) { return std::tie(x.file, x.digest); }
auto Members(Is<Entry> auto& x) {
  return std::tie(x.listing, x.groups, x.facts, x.snapshot, x.sets, x.run_id, x.made, x.body,
                  x.revoked);
}
auto Members(Is<KnownDigest> auto& x) { return std::tie(x.stamp, x.digest); }
auto Members(Is<Suspension> auto& x) { return std::tie(x.since, x.definition, x.reason); }
auto Members(Is<Pack> auto& x) {
  return std::tie(x.inputs, x.sets, x.entries, x.texts, x.digests, x.suspension);
}
auto Members(Is<Observation> auto& x) {
  return std::tie(x.unit, x.test, x.occurrence, x.outcome, x.duration, x.message);
}
auto Members(Is<StoredNative> auto& x) { return std::tie(x.unit, x.data); }
auto Members(Is<StoredOutput> auto& x) { return std::tie(x.path, x.mode, x.bytes); }
auto Members(Is<EntryBody> auto& x) { return std::tie(x.results, x.natives, x.outputs); }

template <typename T>
concept Bytewise = std::is_trivially_copyable_v<T>;

template <typename T>
void Put(const T& value, std::string& out) {
  if constexpr (Bytewise<T>) {
    out.append(reinterpret_cast<const char*>(&value), sizeof value);
  } else if constexpr (requires { Members(value); }) {
    std::apply([&](const auto&... member) { (Put(member, out), ...); }, Members(value));
  } else {
    Put(static_cast<std::uint32_t>(value.size()), out);
    if constexpr (requires { typename T::mapped_type; }) {
      for (const auto& [key, item] : value) (Put(key, out), Put(item, out));
    } else if constexpr (Bytewise<typename T::value_type>) {
      out.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof value.front());
    } else {
      for (const auto& item : value) Put(item, out);
    }
  }
}

bool TakeBytes(std::string_view& in, void* into, std::size_t size) {
  if (size > in.size()) return false;
  if (size > 0) std::memcpy(into, in.data(), size);
  in.remove_prefix(size);
  return true;
}

template <typename T>
bool Take(std::string_view& in, T& value) {
  if constexpr (std::same_as<T, bool>) {
    char byte = 0;
    const bool taken = Take(in, byte);
    value = byte != 0;
    return taken;
  } else if constexpr (Bytewise<T>) {
    return TakeBytes(in, &value, sizeof value);
  } else if constexpr (requires { Members(value); }) {
    return std::apply([&](auto&... member) { return (Take(in, member) && ...); }, Members(value));
  } else {
    std::uint32_t size = 0;
    if (!Take(in, size) || size > in.size()) return false;
    if constexpr (requires { typename T::mapped_type; }) {
      for (typename T::key_type key; size > 0 && Take(in, key) && Take(in, value[key]);) --size;
    } else if constexpr (Bytewise<typename T::value_type>) {
      value.resize(size);
      return TakeBytes(in, value.data(), size * sizeof value.front());
    } else {
      while (size > 0 && Take(in, value.emplace_back())) --size;
    }
    return size == 0;
  }
}

std::uint32_t ChecksumOf(std::string_view bytes) {
  return crc32_z(0, reinterpret_cast<const Bytef*>(bytes.data()), bytes.size());
}

bool RefersToItself(const Pack& pack) {
  const auto is_set = [&](Id set) { return set < pack.sets.size(); };
  for (Id id = 0; const InputSet& set : pack.sets) {
    const auto is_input = [&](Id input) { return input < pack.inputs.size(); };
    if ((set.parent != kNone && set.parent >= id) || !std::ranges::all_of(set.inputs, is_input))
      return false;
    ++id;
  }
  return std::ranges::all_of(pack.entries, [&](const Entry& entry) {
    return !entry.groups.empty() && is_set(entry.facts) && is_set(entry.snapshot) &&
           std::ranges::all_of(entry.sets, is_set);
  });
}

}  // namespace

std::string EncodePack(const Pack& pack) {
  std::string bytes(kPackMagic);
  Put(pack, bytes);
  Put(ChecksumOf(bytes), bytes);
  return bytes;
}

Result<Pack> DecodePack(std::string_view bytes) {
  if (!bytes.starts_with(kPackMagic)) return Invalid("it is from another version of Assay");
  std::string_view rest = bytes.substr(kPackMagic.size());
  std::uint32_t checksum = 0;
  Pack pack;
  if (Take(rest, pack) && Take(rest, checksum) && rest.empty() &&
      checksum == ChecksumOf(bytes.substr(0, bytes.size() - sizeof checksum)) &&
      RefersToItself(pack))
    return pack;
  return Invalid("it is damaged");
}

std::string EncodeBody(const EntryBody& body) {
  std::string bytes;
  Put(body, bytes);
  return Compress(bytes);
}

Result<EntryBody> DecodeBody(std::string_view bytes) {
  const std::string plain = ASSAY_TRY(Decompress(bytes));
  std::string_view rest = plain;
  EntryBody body;
  const auto has_not_failed = [](const Observation& result) {
    return result.outcome == Outcome::kPassed || result.outcome == Outcome::kSkipped;
  };
  if (Take(rest, body) && rest.empty() && std::ranges::all_of(body.results, has_not_failed))
    return body;
  return Invalid("it is damaged");
}

std::string Compress(std::string_view bytes) {
  thread_local const std::unique_ptr<ZSTD_CCtx, decltype(&ZSTD_freeCCtx)> kContext(
      ZSTD_createCCtx(), ZSTD_freeCCtx);
  ZSTD_CCtx_setParameter(kContext.get(), ZSTD_c_checksumFlag, 1);
  std::string packed(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress2(kContext.get(), packed.data(), packed.size(), bytes.data(), bytes.size());
  return packed.substr(0, ZSTD_isError(size) != 0 ? 0 : size);
}

Result<std::string> Decompress(std::string_view bytes) {
  const std::uint64_t size = ZSTD_getFrameContentSize(bytes.data(), bytes.size());
  if (size > kMaxPlainBytes) return Invalid("it is damaged");
  std::string plain(size, '\0');
  if (ZSTD_decompress(plain.data(), size, bytes.data(), bytes.size()) != size)
    return Invalid("it is damaged");
  return plain;
}

}  // namespace assay::reuse
