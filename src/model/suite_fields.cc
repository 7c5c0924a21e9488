// The keys of a suite. The suite file, the flags of `assay run`, the API and the schemas all take
// them from here.

#include <re2/re2.h>

#include "base/text.h"
#include "model/codecs.h"
#include "schema/yaml_reading.h"

namespace assay {
namespace {

constexpr std::size_t kMaxListItems = 1000;

schema::Codec<std::vector<std::string>> SetOf(schema::Codec<std::string> item) {
  return schema::ListOf(std::move(item), {.most = kMaxListItems, .distinct = true});
}

Result<std::string> ParsePathInside(std::string_view path) {
  if (path.empty() || path.starts_with('/') ||
      *std::filesystem::path(path).lexically_normal().begin() == "..")
    return Invalid("'{}' is not a path inside the suite file's folder, such as build/reports",
                   path);
  return std::string(path);
}

schema::Codec<std::vector<std::string>> PathsInside() {
  return SetOf(schema::Parsed(ParsePathInside));
}

Result<std::string> ParseSourceRoot(std::string_view text) {
  const std::filesystem::path root = std::filesystem::path(text).lexically_normal();
  const auto leads_up = [](const auto& part) {
    return part == ".." || part == "." || part.empty();
  };
  if (std::ranges::all_of(root, leads_up)) return root.string();
  return Invalid("expected a folder above the suite file's, such as .. or ../..");
}

Result<std::string> ParseFailurePattern(std::string_view text) {
  const RE2 pattern(std::string(text), RE2::Quiet);
  if (!pattern.ok()) return Invalid("'{}' is not an RE2 pattern: {}", text, pattern.error());
  if (RE2::PartialMatch("", pattern))
    return Invalid("'{}' matches every failure; name the text to look for", text);
  return pattern.pattern();
}

Result<int> ParseRetries(std::string_view text) {
  const auto number = ParseInteger(Trim(text));
  if (number > 1) {
    return Invalid(
        "more than one retry is refused, since enough retries turn a test that mostly fails green; "
        "use 0 or 1");
  }
  if (!number || *number < 0) return Invalid("'{}' is neither 0 nor 1", text);
  return static_cast<int>(*number);
}

Result<std::optional<int>> ParseShards(std::string_view text) {
  if (Lowercase(Trim(text)) == "auto") return std::nullopt;
  const auto number = ParseInteger(Trim(text));
  if (number && *number >= 1 && *number <= kMaxShards) return static_cast<int>(*number);
  return Invalid("'{}' is neither auto nor a whole number from 1 to {}", text, kMaxShards);
}

Result<double> ParseAuditShare(std::string_view text) {
  text = Trim(text);
  const bool has_sign = text.ends_with('%');
  const auto percent = ParseNumber(Trim(text.substr(0, text.size() - (has_sign ? 1 : 0))));
  // A bare 0.5 could be a half, or half a percent.
  if (percent && *percent >= 0 && *percent <= 100 && (has_sign || *percent == 0)) return *percent;
  return Invalid("'{}' is not a share from 0% to 100%, such as 2%", text);
}

Result<> CheckSuiteEntry(Suite& suite, const yaml::Entry& entry) {
  std::set<int> ports;
  for (const Service& service : suite.services) {
    if (service.port != 0 && !ports.insert(service.port).second)
      return entry.At("services")
          .At(service.name)
          .Refuse(Format("another service has the port {}", service.port));
  }
  ASSAY_TRY(yaml::RefuseRepeatedNames(entry.At("data"), suite.data));
  return entry.Locate(CheckSuite(suite));
}

}  // namespace

schema::Codec<std::optional<int>> ShardCount() {
  static const std::string kSchema = Format(
      R"({{"type": ["integer", "string"], "minimum": 1, "maximum": {}, "pattern": "^auto$"}})",
      kMaxShards);
  const auto write = [](const std::optional<int>& shards) {
    return shards ? boost::json::value(*shards) : boost::json::value("auto");
  };
  return schema::Named("Shards", schema::Parsed(ParseShards, write, kSchema));
}

schema::Table Command::Fields() {
  using T = Command;
  return {Stored("shell", &T::shell), Stored("words", &T::words)};
}

schema::Table Cache::Fields() {
  using T = Cache;
  return {Required("paths", &T::paths, PathsInside()).OmittedIfEmpty().Doc("Folders to keep"),
          Required("key", &T::key_files, PathsInside())
              .StoredAs("keyFiles")
              .OmittedIfEmpty()
              .Doc("Files, such as lock files, whose change drops them")};
}

schema::Table ReuseSettings::Fields() {
  using T = ReuseSettings;
  const auto write = [](const double& percent) {
    return boost::json::value(Format("{}%", percent));
  };
  const auto variable = schema::Text({.pattern = "^[A-Za-z_*][A-Za-z0-9_*]*$",
                                      .expected = "a variable's name, such as BUILD_URL or MY_*"});
  return schema::Table(
             "Reuse",
             {Optional("enabled", &T::enabled)
                  .AlwaysWritten()
                  .Doc("False keeps the other settings for --reuse"),
              Optional("maxAge", &T::max_age, AgeText()).Doc("How long a result may be reused"),
              Optional("audit", &T::audit_percent,
                       schema::Parsed(ParseAuditShare, write, R"({"type": ["string", "integer"]})"))
                  .Doc("The share of reusable files that runs anyway"),
              Optional("ignoreEnv", &T::ignored_variables, SetOf(variable))
                  .Doc("Variables that are no input")})
      .Example("{maxAge: 7d, audit: 2%}")
      .AsInSuiteFiles()
      .OrSwitch();
}

schema::Table Suite::Fields() {
  using T = Suite;
  using schema::Integer;
  using schema::Parsed;
  static const std::string kFrameworkHelp = Join(FrameworkNames(), ", ") + " (recognised)";
  const auto service_name = schema::Text(
      {.pattern = "^[a-z]([-a-z0-9]{0,38}[a-z0-9])?$",
       .expected = "a service's name of up to 40 lower-case letters, digits and -, such as db"});
  return schema::Table(
             "SuiteSettings",
             {Stored("name", &T::name),
              Required("command", &T::command, CommandLine()),
              Optional("framework", &T::framework, schema::OneOf(FrameworkNames()))
                  .WithFlag("NAME")
                  .Doc(kFrameworkHelp),
              Optional("shards", &T::shards, ShardCount())
                  .WithFlag("N|auto")
                  .Doc("How many shards to run"),
              Optional("minShards", &T::min_shards, Integer(1, kMaxShards))
                  .AlwaysWritten()
                  .Doc("On a server, it does not start with fewer"),
              Optional("splitBy", &T::split_by)
                  .AlwaysWritten()
                  .WithFlag("file|test")
                  .Doc("Whether a file may be split between shards"),
              Optional("resources", &T::resources).Doc("For each shard"),
              Optional("timeout", &T::timeout, DurationText())
                  .AlwaysWritten()
                  .WithFlag("30m")
                  .Doc("Limit for the whole run"),
              Optional("testTimeout", &T::test_timeout, DurationText())
                  .WithFlag("2m")
                  .Doc("Limit for each test"),
              Optional("setup", &T::setup, CommandLine())
                  .WithFlag("COMMAND")
                  .Doc("Run this in each shard first"),
              Optional("env", &T::env, Variables()),
              Optional("list", &T::list, CommandLine())
                  .WithFlag("COMMAND")
                  .Doc("Prints a command's test ids, one a line"),
              Optional("report", &T::report)
                  .AlwaysWritten()
                  .WithFlag("junit|none")
                  .Doc("With none, the command is one test"),
              Optional("retries", &T::retries, Parsed(ParseRetries, nullptr, R"({"enum": [0, 1]})"))
                  .AlwaysWritten()
                  .WithFlag("0|1")
                  .Doc("Retry a failed test once (1)"),
              Optional("failOnFlaky", &T::fail_on_flaky)
                  .AlwaysWritten()
                  .WithFlag()
                  .Doc("Fail the run if a test needed its retry"),
              Optional("failFast", &T::fail_fast)
                  .AlwaysWritten()
                  .WithFlag()
                  .Doc("Stop when a test has failed its retry too"),
              Optional("environmentPatterns", &T::environment_patterns,
                       schema::ListOf(Parsed(ParseFailurePattern), {.most = kMaxListItems}))
                  .Doc("RE2 patterns that blame a failure on the environment"),
              Optional("image", &T::image, ImageName()).Doc("For Kubernetes"),
              Optional("secrets", &T::secrets, SetOf(SecretVariable()))
                  .Doc("Their names; they become variables, and are masked"),
              Optional("locks", &T::locks, SetOf(DnsName()))
                  .Doc("Names that one run at a time may hold"),
              Optional("artifacts", &T::artifacts, PathsInside()).Doc("Globs of files to keep"),
              Optional("cache", &T::caches,
                       schema::ListOf(schema::Default<Cache>(), {.most = kMaxListItems})),
              Optional("include", &T::include, PathsInside())
                  .Doc("Globs to bundle though git ignores them"),
              Optional("sourceRoot", &T::source_root, Parsed(ParseSourceRoot))
                  .Doc("A folder above to bundle, such as .."),
              Optional("placement", &T::placement),
              Optional("services", &T::services,
                       schema::KeyedByName<Service>(service_name, kMaxServices))
                  .Doc("A database or a browser for each shard"),
              Optional("data", &T::data,
                       schema::ListOf(schema::Default<DataFile>(), {.most = kMaxDataFiles}))
                  .Doc("Files that are fetched once and checked"),
              Optional("repeatNew", &T::repeat_new, Integer(1, kMaxRepeats))
                  .Doc("How often a new test must pass before it merges"),
              Optional("reports", &T::reports, PathsInside())
                  .Doc("Globs of the reports that a command writes"),
              Optional("fullRunOn", &T::full_run_on, SetOf(schema::Text()))
                  .Doc("Globs of files whose change runs every test"),
              Optional("build", &T::build, CommandLine())
                  .WithFlag("COMMAND")
                  .Doc("Run this once, before all shards"),
              Optional("adapters", &T::adapters, PathsInside())
                  .Doc("Folders that each hold an adapter.json"),
              Optional("scratch", &T::scratch, PathsInside())
                  .Doc("Globs of files that tests write and no later step needs"),
              Optional("reuse", &T::reuse)
                  .WithFlag()
                  .Doc("Let earlier passes stand while their inputs are the same")})
      .Example("{command: pytest}")
      .AsInSuiteFiles()
      .Then(CheckSuiteEntry);
}

schema::Codec<Suite> NamedSuite() {
  return {std::make_shared<schema::Table>(
      schema::Table("Suite",
                    {Required("name", &Suite::name, SuiteName()), Inherited<Suite, Suite>()})
          .Doc("The keys of a suite in assay.yaml, and its name.")
          .AsInSuiteFiles())};
}

}  // namespace assay
