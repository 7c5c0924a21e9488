#include "frameworks/launch_hook.h"

#include <re2/re2.h>

#include "base/text.h"

namespace assay {
namespace {

constexpr std::string_view kRecordLaunchSource =
#include "frameworks/assay_record_launch.sh.inc"
    ;
constexpr std::size_t kMaxRecordBytes = 16U << 20U;

Result<RecordedLaunch> ReadRecordedLaunch(const Path& entry) {
  const std::vector<std::string> words = ASSAY_TRY(ReadNullSeparated(entry / "words"));
  if (words.size() < 2) return Invalid("{} names no program", entry.native());
  RecordedLaunch launch{
      .entry = entry, .folder = words.front(), .argv = {words.begin() + 1, words.end()}};
  const std::vector<std::string> settings = ASSAY_TRY(ReadNullSeparated(entry / "environment"));
  for (const std::string& setting : settings) {
    const std::size_t equals = setting.find('=');
    if (equals != std::string::npos)
      launch.environment[setting.substr(0, equals)] = setting.substr(equals + 1);
  }
  launch.environment.erase(LaunchHook::kVariable);
  return launch;
}

}  // namespace

Result<LaunchHook> LaunchHook::Write(const Path& folder, std::string_view script) {
  const Path path = folder / "hook";
  ASSAY_TRY(MakeFolder(folder / "launches"));
  ASSAY_TRY(WriteScript(path, Format("{}{}", kRecordLaunchSource, script)));
  return LaunchHook(path);
}

Result<std::vector<RecordedLaunch>> LaunchHook::Launches() const {
  std::vector<RecordedLaunch> launches;
  while (true) {
    const Path entry = path_.parent_path() / "launches" / std::to_string(launches.size());
    if (!Exists(entry)) return launches;
    launches.push_back(ASSAY_TRY(ReadRecordedLaunch(entry)));
  }
}

bool RefuseLaterSteps(Shard& shard, std::string_view call) {
  std::string line(Trim(shard.claim().suite.command.shell));
  RE2::GlobalReplace(&line, R"('[^']*'|"[^"]*"|\\\n|(^|\s)#.*)", " ");
  std::string rest;
  if (!RE2::FullMatch(line, Format("(?s).*(?:{})(.*)", call), &rest)) return false;
  RE2::GlobalReplace(&rest, R"(\b(done|fi)\b|\bexit\b( +[1-9$]\S*)?)", "");
  if (!RE2::PartialMatch(rest, R"((&&|\|\||[;\n])\s*[^\s;&|)}])")) return false;
  shard.GiveUp(Cause::kEnvironment,
               "the command goes on after its tests, and under Assay that step would come before "
               "them; move it to `setup` or to a suite of its own");
  return true;
}

Result<std::vector<std::string>> ReadNullSeparated(const Path& file) {
  const std::string text = ASSAY_TRY(ReadFile(file, kMaxRecordBytes));
  std::vector<std::string> words;
  for (const std::string_view word : Split(text, '\0')) words.emplace_back(word);
  if (!words.empty() && words.back().empty()) words.pop_back();
  return words;
}

Launch Relaunch(const Shard& shard, const RecordedLaunch& recorded,
                const std::vector<std::string>& arguments) {
  std::vector<std::string> argv;
  for (const auto& [name, value] : shard.environment()) {
    if (!recorded.environment.contains(name)) argv.insert(argv.end(), {"-u", name});
  }
  if (!argv.empty()) argv.insert(argv.begin(), "/usr/bin/env");
  argv.insert(argv.end(), {"/bin/sh", "-c", R"(cd "$0" && exec "$@")", recorded.folder.native(),
                           recorded.argv.front()});
  argv.insert(argv.end(), arguments.begin(), arguments.end());
  return {.argv = std::move(argv), .variables = recorded.environment};
}

std::optional<std::string> PathInSuite(const Path& path) {
  std::error_code ignored;
  const Path here = std::filesystem::current_path(ignored);
  const Path real = weakly_canonical(path, ignored);
  if (!IsInside(real, here)) return std::nullopt;
  return real.lexically_relative(here).native();
}

}  // namespace assay
