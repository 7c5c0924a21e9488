#pragma once

#include <boost/json/object.hpp>

#include "adapters/hook.h"
#include "runner/attempt.h"

namespace assay {

// Every adapter's hook, laid out in the scratch folder for one start of the command.
class Hooks {
 public:
  // Fails with kInvalid where one of the suite's own `adapters` is at fault.
  static Result<Hooks> Install(const Attempt& attempt, std::string_view recognised, bool traced);

  [[nodiscard]] const Path& root() const { return root_; }
  [[nodiscard]] Path socket() const { return root_ / "socket"; }
  [[nodiscard]] int seed() const { return seed_; }
  // To put on top of the shard's.
  [[nodiscard]] const Environment& variables() const { return variables_; }
  // The command as the hooks rewrite it, with the prefixes put back where it sets their variables
  // itself.
  [[nodiscard]] Command Keeping(Command command) const;
  // The changes that take the hooks out of a process's environment. Null removes a variable.
  [[nodiscard]] boost::json::object Removal(const boost::json::object& environment) const;

 private:
  Result<> MakeRoot(const Path& folder);
  Result<> Add(const Hook& hook, const Environment& environment);
  [[nodiscard]] Result<Hook> ReadOwnAdapter(const std::string& folder, std::size_t number) const;

  Path root_;
  FileDescriptor root_handle_;
  int seed_ = 1;
  std::multimap<std::string, std::string> prefixes_;
  std::vector<decltype(Hook::rewrite)> rewrites_;
  Environment defaults_;
  Environment variables_;
};

// Holds the prefixes, for an intercepted program to put back. It lies beside the socket.
inline constexpr const char* kPrefixesFile = "prefixes.json";
inline constexpr std::string_view kBridgeName = "assay-bridge";
// Names the programs that one process has been passed on to.
inline constexpr const char* kPassedOnVariable = "ASSAY_PASSED_ON";

}  // namespace assay
