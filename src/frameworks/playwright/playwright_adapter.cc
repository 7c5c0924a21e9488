#include "frameworks/playwright/playwright_adapter.h"

#include <sys/socket.h>
#include <sys/un.h>

#include <algorithm>
#include <boost/json/serialize.hpp>
#include <cerrno>
#include <iterator>
#include <optional>
#include <string>
#include <vector>

#include "base/crypto.h"
#include "base/text.h"
#include "frameworks/javascript/javascript_adapter.h"
#include "frameworks/playwright/playwright_onboarding.h"

namespace assay {
namespace {

constexpr std::string_view kPlaywrightReporterPath = "playwright/assay_playwright_reporter.cjs";
constexpr std::string_view kPlaywrightReporter =
#include "frameworks/playwright/assay_playwright_reporter.cjs.inc"
    ;
constexpr std::string_view kPlaywrightListing =
#include "frameworks/playwright/assay_playwright_listing.cjs.inc"
    ;
constexpr std::string_view kPlaywrightRecount =
#include "frameworks/playwright/assay_playwright_recount.cjs.inc"
    ;
constexpr std::string_view kLastRunFile = ".last-run.json";

// Empty while another process has it. The name of an abstract socket is shared by just those
// processes that share ports, and is given back when its holder dies.
std::optional<Descriptor> TakeNetworkLock(std::string_view name) {
  Descriptor lock(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  std::ranges::copy("assay-" + Sha256::Of(name), std::next(std::begin(address.sun_path)));
  if (bind(lock.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address) != 0 &&
      errno == EADDRINUSE)
    return std::nullopt;
  return lock;
}

// A batch is given as the failures of a last run, the one exact selection that takes any number of
// tests and that old versions have.
class PlaywrightAdapter final : public JavascriptAdapter {
 public:
  explicit PlaywrightAdapter(Shard& shard)
      : JavascriptAdapter(
            shard, "playwright",
            {{.path = kPlaywrightReporterPath, .text = kPlaywrightReporter},
             {.path = "playwright/assay_playwright_listing.cjs", .text = kPlaywrightListing},
             {.path = "playwright/assay_playwright_recount.cjs", .text = kPlaywrightRecount}}) {}

 private:
  Result<std::vector<std::string>> ListingArguments() override {
    for (const char* option : {"--last-failed", "--last-failed-file", "--list", "--ui"}) {
      if (call().Has(option))
        return Invalid("the command has {}, which Assay cannot serve; remove it", option);
    }
    return std::vector<std::string>{"--list", "--pass-with-no-tests",
                                    "--reporter=" + ScriptPath(kPlaywrightReporterPath)};
  }

  Result<std::vector<std::string>> BatchArguments(const std::vector<Task>& tasks) override {
    // Playwright empties its output folder when it starts, under the other shards' feet.
    output_ = catalogue().settings().output_folder /
              Format("shard-{}-{}", shard().claim().shard, RandomHex(4));
    boost::json::array ids;
    for (const Task& task : tasks) ids.emplace_back(catalogue().Token(task.position));
    const boost::json::object last_run = {{"status", "failed"}, {"failedTests", std::move(ids)}};
    ASSAY_TRY(MakeFolder(output_));
    ASSAY_TRY(WriteFile(output_ / kLastRunFile, boost::json::serialize(last_run)));
    return std::vector<std::string>{"--last-failed", "--output=" + output_.native(), "--workers=1",
                                    Format("--max-failures={:d}", shard().fail_fast()),
                                    "--reporter=list," + ScriptPath(kPlaywrightReporterPath)};
  }

  // Shards on one network would start the same web server, or stop one that another is using.
  bool AwaitTurn() override {
    const std::vector<std::string>& servers = catalogue().settings().web_servers;
    if (servers.empty()) return true;
    while (!(turn_ = TakeNetworkLock(Join(servers, " ")))) {
      shard().Note("shards on one machine take turns, since they share Playwright's webServer");
      shard().Run({.argv = {"sleep", "1"}});
      if (!shard().Conclude({})) return false;
    }
    return true;
  }

  // The folder stays only if it holds traces or screenshots.
  void AfterBatch() override {
    std::error_code ignored;
    std::filesystem::remove(output_ / kLastRunFile, ignored);
    std::filesystem::remove(output_, ignored);
  }

  Path output_;
  std::optional<Descriptor> turn_;
};

}  // namespace

Framework Playwright() {
  return {.name = "playwright",
          .find_in = [](const Command& command,
                        const Environment&) { return FindJavascriptTool(command, "playwright"); },
          .make = MakeAdapter<PlaywrightAdapter>,
          .draft = DraftPlaywright,
          .find_retries = FindPlaywrightRetries};
}

}  // namespace assay
