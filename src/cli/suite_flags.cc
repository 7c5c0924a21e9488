#include "cli/suite_flags.h"

#include "base/text.h"
#include "schema/table.h"

namespace assay {

Arguments SuiteFlags::Declare(std::string_view only) {
  Arguments arguments;
  for (const schema::Field& field : schema::TableOf<Suite>()->fields()) {
    if (!field.has_flag || (!only.empty() && field.name != only)) continue;
    const std::string key(field.name);
    arguments.push_back(
        {.spelling = std::string(Trim(Format("{} {}", FlagFor(key), field.flag_value))),
         .target = [this, key](const std::string& value) { given[key] = value; },
         .help = std::string(field.doc),
         .heading = "Suite settings, which override the file's"});
    if (key != "reuse") continue;
    Argument off = arguments.back();
    off.spelling = "--no-reuse";
    off.target = [this, key](const std::string& /*value*/) { given[key] = "false"; };
    off.help = "Run every test, whatever the suite says";
    arguments.push_back(std::move(off));
  }
  return arguments;
}

Result<> SuiteFlags::ApplyTo(Suite& suite) const {
  for (const auto& [key, value] : given) {
    const Result<> set = schema::TableOf<Suite>()->ParseText(key, Trim(value), &suite);
    if (!set) return Invalid("{}: {}", FlagFor(key), set.error().message);
  }
  return CheckSuite(suite);
}

}  // namespace assay
