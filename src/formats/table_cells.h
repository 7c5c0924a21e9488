#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/clock.h"
#include "formats/table.h"

// Headings and numbers, as people and spreadsheets write them.
namespace assay {

// The column with the first of `headings` that the row has. Letter case, spaces and punctuation do
// not count: "Duration (s)" is "durations".
std::optional<std::size_t> FindColumn(const TableRow& row,
                                      std::span<const std::string_view> headings);

// The decimal mark that a number proves, or nothing: 1,234 and 1.234 can be read either way.
std::optional<char> ProvenDecimalMark(std::string_view number);

// Spreadsheets group thousands with spaces of three widths, or with apostrophes.
std::string WithoutSpacing(std::string number);

// `decimal_mark` is the one that some cell of the column has proved.
Result<Duration> ReadSecondsCell(const std::string& cell, std::optional<char> decimal_mark);

}  // namespace assay
