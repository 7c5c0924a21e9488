#include "model/quantity.h"

#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <optional>
#include <span>

#include "base/text.h"

namespace assay {
namespace {

struct Scale {
  std::string_view suffix;
  double factor;
};

constexpr double kKibi = 1024;
constexpr double kMebi = kKibi * kKibi;
constexpr double kGibi = kMebi * kKibi;
constexpr auto kTimeScales =
    std::to_array<Scale>({{"ms", 1e-3}, {"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}});
constexpr auto kCpuScales = std::to_array<Scale>({{"", 1000}, {"m", 1}});
constexpr auto kMemoryScales = std::to_array<Scale>({{"", 1},
                                                     {"k", 1e3},
                                                     {"M", 1e6},
                                                     {"G", 1e9},
                                                     {"T", 1e12},
                                                     {"Ki", kKibi},
                                                     {"Mi", kMebi},
                                                     {"Gi", kGibi},
                                                     {"Ti", kGibi* kKibi}});

constexpr std::string_view kDigits = "0123456789.";

struct Term {
  std::string_view number;
  std::string_view suffix;
};

Term TakeTerm(std::string_view& text) {
  const std::size_t digits = std::min(text.find_first_not_of(kDigits), text.size());
  const std::size_t end = std::min(text.find_first_of(kDigits, digits), text.size());
  const Term term{.number = text.substr(0, digits),
                  .suffix = Trim(text.substr(digits, end - digits))};
  text.remove_prefix(end);
  return term;
}

std::optional<double> ValueOf(const Term& term, std::span<const Scale> scales) {
  const auto number = ParseNumber(term.number);
  const auto scale = std::ranges::find(scales, term.suffix, &Scale::suffix);
  if (!number || scale == scales.end()) return std::nullopt;
  return *number * scale->factor;
}

Result<Duration> ParseUpTo(std::string_view text, int days) {
  const std::string lower = Lowercase(Trim(text));
  double seconds = 0;
  for (std::string_view rest = lower; !rest.empty();) {
    const auto value = ValueOf(TakeTerm(rest), kTimeScales);
    if (!value) {
      const std::string hint = ParseNumber(lower) ? Format("; did you mean {}s?", lower) : "";
      return Invalid("'{}' is not a duration such as 500ms, 90s, 30m, 1h30m or 14d{}", text, hint);
    }
    seconds += *value;
  }
  if (seconds < 1e-3 || seconds > days * 86400.0) {
    return Invalid("'{}' is not a duration between 1ms and {}d", text, days);
  }
  return Duration(std::llround(seconds * 1e6));
}

}  // namespace

Result<Duration> ParseDuration(std::string_view text) { return ParseUpTo(text, 30); }

Result<Duration> ParseAge(std::string_view text) { return ParseUpTo(text, 36500); }

Result<std::int64_t> ParseMilliCpu(std::string_view text) {
  std::string_view rest = Trim(text);
  const auto value = ValueOf(TakeTerm(rest), kCpuScales);
  if (!value || !rest.empty() || *value < 1 || *value > 1e9) {
    return Invalid("'{}' is not an amount of CPU such as 2, 0.5 or 500m", text);
  }
  return std::llround(*value);
}

Result<std::int64_t> ParseMemoryBytes(std::string_view text) {
  std::string_view rest = Trim(text);
  const Term term = TakeTerm(rest);
  const auto value = ValueOf(term, kMemoryScales);
  // Less is a forgotten unit: no test process starts in under a mebibyte.
  if (value && rest.empty() && *value >= kMebi && *value <= 1e15) return std::llround(*value);

  std::string hint;
  const char prefix = static_cast<char>(std::toupper(term.suffix.empty() ? 'M' : term.suffix[0]));
  if (rest.empty() && ParseNumber(term.number) > 0 && std::string_view("MGT").contains(prefix)) {
    hint = Format("; did you mean {}{}i?", term.number, prefix);
  }
  return Invalid("'{}' is not an amount of memory such as 512Mi or 1.5Gi{}", text, hint);
}

std::string FormatCpu(std::int64_t milli_cpu) {
  return milli_cpu % 1000 == 0 ? std::to_string(milli_cpu / 1000) : Format("{}m", milli_cpu);
}

std::string ExactMemory(std::int64_t bytes) {
  if (bytes % (1U << 30U) == 0) return Format("{}Gi", bytes >> 30U);
  return bytes % (1U << 20U) == 0 ? Format("{}Mi", bytes >> 20U) : std::to_string(bytes);
}

std::string FormatMemory(std::int64_t bytes) {
  const auto amount = static_cast<double>(bytes);
  return amount >= kGibi ? Format("{:.4g}Gi", amount / kGibi) : Format("{:.4g}Mi", amount / kMebi);
}

}  // namespace assay
