#include "formats/durations_table.h"

#include <algorithm>
#include <array>
#include <cctype>

#include "base/text.h"
#include "formats/table.h"
#include "model/limits.h"

namespace assay {
namespace {

constexpr auto kTestHeadings =
    std::to_array<std::string_view>({"test", "tests", "testname", "testid", "name", "id", "file"});
constexpr auto kSecondsHeadings =
    std::to_array<std::string_view>({"seconds", "secs", "sec", "duration", "durations",
                                     "durationseconds", "time", "times", "timeseconds"});

struct Layout {
  char separator = ',';
  std::size_t header_line = 0;  // Zero when there is no header.
  std::size_t columns = 2;
  std::size_t test_column = 0;
  std::size_t seconds_column = 1;
};

// Letter case, spaces and punctuation do not count: "Duration (s)" is "durations".
std::optional<std::size_t> FindColumn(const TableRow& row,
                                      std::span<const std::string_view> headings) {
  std::vector<std::string> cells;
  for (const std::string& cell : row.cells) {
    std::erase_if(cells.emplace_back(Lowercase(cell)),
                  [](unsigned char letter) { return std::isalnum(letter) == 0; });
  }
  for (const std::string_view heading : headings) {
    const auto found = std::ranges::find(cells, heading);
    if (found != cells.end()) return found - cells.begin();
  }
  return std::nullopt;
}

bool LooksLikeNumber(std::string_view cell) {
  return !cell.empty() && cell.find_first_not_of("0123456789.,eE+-") == std::string_view::npos;
}

std::optional<Layout> FindLayout(std::string_view text) {
  constexpr std::size_t kSearchedBytes = 64U << 10U;
  std::optional<Layout> headed;
  std::optional<Layout> bare;
  for (const char separator : {'\t', ';', '|', ','}) {
    bool first = true;
    // A cut row at the end of the sample is no fault.
    static_cast<void>(
        ReadTable(text.substr(0, kSearchedBytes), separator, [&](const TableRow& row) {
          const auto test = FindColumn(row, kTestHeadings);
          const auto seconds = FindColumn(row, kSecondsHeadings);
          if (test && seconds && (!headed || row.line < headed->header_line)) {
            headed = {separator, row.line, row.cells.size(), *test, *seconds};
          }
          if (std::exchange(first, false) && !bare && row.cells.size() == 2 &&
              LooksLikeNumber(row.cells[1])) {
            bare = {.separator = separator};
          }
          return Result<>();
        }));
  }
  return headed ? headed : bare;
}

// The decimal mark that a number proves, or nothing: 1,234 and 1.234 can be read either way.
std::optional<char> ProvenDecimalMark(std::string_view number) {
  const std::size_t first = number.find_first_of(".,");
  const std::size_t last = number.find_last_of(".,");
  if (first == std::string_view::npos) return std::nullopt;
  if (first != last && number[first] == number[last]) return number[last] == '.' ? ',' : '.';
  const bool could_group = first == last && number.size() - last == 4 && first >= 1 && first <= 3 &&
                           number[0] != '0' && !number.contains('e') && !number.contains('E');
  return could_group ? std::nullopt : std::optional(number[last]);
}

std::optional<double> ParseSeconds(std::string number, char decimal_mark) {
  if (ProvenDecimalMark(number).value_or(decimal_mark) != decimal_mark) return std::nullopt;
  std::erase(number, decimal_mark == '.' ? ',' : '.');
  std::ranges::replace(number, ',', '.');
  return ParseNumber(number);
}

// Spreadsheets group thousands with spaces of three widths, or with apostrophes.
std::string WithoutSpacing(std::string number) {
  for (const std::string_view spacing : {" ", "\u00a0", "\u202f", "'", "\u2019"}) {
    for (std::size_t at = 0; (at = number.find(spacing, at)) != std::string::npos;) {
      number.erase(at, spacing.size());
    }
  }
  return number;
}

struct RawRow {
  std::size_t line = 0;
  std::string test;
  std::string seconds;
};

Result<std::vector<RawRow>> ReadRows(std::string_view text, const Layout& layout) {
  std::vector<RawRow> rows;
  ASSAY_TRY(ReadTable(text, layout.separator, [&](TableRow row) -> Result<> {
    if (row.line <= layout.header_line) return {};
    if (row.cells.size() > layout.columns) {
      return Invalid(
          "{}: this row has {} cells and the table has {} columns; put quotes around a "
          "cell that holds '{}'",
          row.line, row.cells.size(), layout.columns, layout.separator);
    }
    if (FindColumn(row, kTestHeadings) == layout.test_column &&
        FindColumn(row, kSecondsHeadings) == layout.seconds_column) {
      return {};  // Two exports joined together.
    }
    row.cells.resize(layout.columns);
    std::string& test = row.cells[layout.test_column];
    std::string& seconds = row.cells[layout.seconds_column];
    if (test.empty() || seconds.empty()) {
      return Invalid("{}: a row needs a test and its seconds, such as tests/test_cart.py{}1.5",
                     row.line, layout.separator);
    }
    if (rows.size() == kMaxTests)
      return Invalid("{}: over the limit of {} rows", row.line, Grouped(kMaxTests));
    rows.push_back(
        {.line = row.line, .test = std::move(test), .seconds = WithoutSpacing(std::move(seconds))});
    return {};
  }));
  if (!rows.empty() && Lowercase(rows.back().test) == "total") rows.pop_back();
  return rows;
}

Result<std::vector<DurationRow>> ParseRows(std::string_view text) {
  const std::optional<Layout> layout = FindLayout(text);
  if (!layout) return Invalid("1: found no header with the columns 'test' and 'seconds'");
  std::vector<RawRow> raw = ASSAY_TRY(ReadRows(text, *layout));

  std::optional<char> decimal_mark;
  for (auto row = raw.begin(); row != raw.end() && !decimal_mark; ++row) {
    decimal_mark = ProvenDecimalMark(row->seconds);
  }
  std::vector<DurationRow> rows;
  rows.reserve(raw.size());
  for (RawRow& row : raw) {
    if (!decimal_mark && row.seconds.contains(',')) {
      return Invalid("{}: the comma in '{}' may mark decimals or thousands; write 1.234 or 1234",
                     row.line, row.seconds);
    }
    const auto seconds = ParseSeconds(row.seconds, decimal_mark.value_or('.'));
    if (!seconds || *seconds < 0 || *seconds > 30 * 86400) {
      return Invalid("{}: '{}' is not a number of seconds such as 12{}5, from 0 to 30 days",
                     row.line, Clip(row.seconds, 80), decimal_mark.value_or('.'));
    }
    rows.push_back({.test = std::move(row.test), .duration = FromSeconds(*seconds)});
  }
  return rows;
}

}  // namespace

Result<std::vector<DurationRow>> ParseDurationsTable(std::string_view text, std::string_view name) {
  auto rows = ParseRows(text);
  if (!rows) return Invalid("{}:{}", name, rows.error().message);
  return rows;
}

Result<std::vector<DurationRow>> ReadDurationsTable(const Path& path) {
  const std::string text = ASSAY_TRY(ReadTableFile(path));
  return ParseDurationsTable(text, path.string());
}

}  // namespace assay
