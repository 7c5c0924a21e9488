#include "runner/command/hooks.h"

#include <fcntl.h>
#include <re2/re2.h>
#include <unistd.h>

#include <algorithm>

#include "adapters/embedded_files.h"
#include "adapters/native/marks.h"
#include "adapters/registry.h"
#include "base/text.h"
#include "runner/command/adapter_socket.h"
#include "schema/json.h"

namespace assay {
namespace {

namespace json = boost::json;

constexpr std::size_t kMaxManifestBytes = 1U << 20U;
// Leaves room for a name in the 108 bytes of a socket's address.
constexpr std::size_t kMaxRootBytes = 90;

int SeedOf(std::string_view run_id) {
  constexpr std::uint32_t kSeeds = 99'999;
  std::uint32_t seed = 0;
  for (const unsigned char letter : run_id) seed = ((seed * 131) + letter) % kSeeds;
  return static_cast<int>(seed) + 1;
}

Result<> Link(const Path& target, const Path& link) {
  if (symlink(target.c_str(), link.c_str()) == 0 || errno == EEXIST) return {};
  return SystemError("create " + link.native());
}

Result<> LinkRunner(const Path& link) {
  std::error_code error;
  return Link(std::filesystem::read_symlink("/proc/self/exe", error), link);
}

Result<Environment> TextsIn(const json::value& manifest, std::string_view key,
                            const std::string& folder, int seed) {
  Environment texts;
  const json::value& object = ValueAt(manifest, key);
  if (object.is_null()) return texts;
  if (!object.is_object()) return Invalid("{}: expected an object of texts", key);
  for (const auto& member : object.get_object()) {
    std::string text = TextAt(object, member.key());
    if (text.size() < (key == "prefixes" ? 2 : 1))
      return Invalid("{}: {} needs a text{}", key, std::string_view(member.key()),
                     key == "prefixes" ? " that ends with its separator" : "");
    RE2::GlobalReplace(&text, R"(\{folder\})", folder);
    RE2::GlobalReplace(&text, R"(\{seed\})", std::to_string(seed));
    texts[member.key()] = std::move(text);
  }
  return texts;
}

}  // namespace

Result<Hooks> Hooks::Install(const Attempt& attempt, std::string_view recognised, bool traced) {
  const Environment& environment = attempt.site.environment();
  Hooks hooks;
  hooks.seed_ = SeedOf(attempt.claim.run_id);
  ASSAY_TRY(hooks.MakeRoot(attempt.site.NewFile("hooks")));
  const Path& root = hooks.root_;
  for (const EmbeddedFile& file : AdapterFiles()) {
    ASSAY_TRY(MakeFolder((root / file.path).parent_path()));
    ASSAY_TRY(WriteScript(root / file.path, file.bytes));
  }
  ASSAY_TRY(LinkRunner(root / "stand-ins" / kBridgeName));
  ASSAY_TRY(LinkRunner(Format("{}{}", root.native(), kRestoringStandIn)));

  const HookSite site{
      .root = root, .environment = environment, .seed = hooks.seed_, .recognised = recognised};
  for (const Framework& framework : Frameworks()) {
    for (const StandIn& stand_in : framework.stand_ins)
      ASSAY_TRY(LinkRunner(root / "stand-ins" / stand_in.name));
    if (framework.hook != nullptr) ASSAY_TRY(hooks.Add(framework.hook(site), environment));
  }
  for (std::size_t number = 0; const std::string& folder : attempt.claim.suite.adapters) {
    const Result<Hook> hook = hooks.ReadOwnAdapter(folder, number++);
    if (!hook) return Invalid("{}/adapter.json: {}", folder, hook.error().message);
    ASSAY_TRY(hooks.Add(*hook, environment));
  }

  json::array prefixes;
  for (const auto& [name, prefix] : hooks.prefixes_) {
    if (const auto users = environment.find(name); users != environment.end())
      hooks.variables_.insert(*users);
    AddPrefixes({{name, prefix}}, hooks.variables_);
    if (name != "PATH") prefixes.push_back(json::array{name, prefix});
  }
  ASSAY_TRY(WriteFile(root / kPrefixesFile, JsonText(prefixes)));
  hooks.defaults_[kAdapterSocketVariable] = hooks.socket();
  hooks.defaults_[kAdapterBridgeVariable] = root / "stand-ins" / kBridgeName;
  if (!attempt.claim.sole) hooks.defaults_["ASSAY_ADAPTER_SHARING"] = "1";
  if (attempt.claim.shared_folder) hooks.defaults_["ASSAY_ADAPTER_SHARED_FOLDER"] = "1";
  if (attempt.claim.may_be_partial) hooks.defaults_["ASSAY_ADAPTER_PARTIAL"] = "1";
  if (traced) hooks.defaults_["ASSAY_ADAPTER_TRACE"] = "1";
  hooks.variables_.insert(hooks.defaults_.begin(), hooks.defaults_.end());
  return hooks;
}

// Tools split their variables at blanks and colons, and a socket's address is short. A path that
// they would not bear is replaced by that of an open descriptor.
Result<> Hooks::MakeRoot(const Path& folder) {
  static const RE2 kPlain(R"([-\w./]+)");
  ASSAY_TRY(MakeFolder(folder / "stand-ins"));
  ASSAY_TRY(MakeFolder(folder / kInterceptedFolder));
  root_ = folder;
  if (folder.native().size() <= kMaxRootBytes && RE2::FullMatch(folder.native(), kPlain)) return {};
  root_handle_ = ASSAY_TRY(OpenFile(folder, O_PATH | O_DIRECTORY));
  root_ = Format("/proc/{}/fd/{}", getpid(), root_handle_.get());
  return {};
}

Result<> Hooks::Add(const Hook& hook, const Environment& environment) {
  const auto add_prefix = [this](const std::string& name, const std::string& prefix) {
    if (std::ranges::count(prefixes_, decltype(prefixes_)::value_type(name, prefix)) == 0)
      prefixes_.emplace(name, prefix);
  };
  for (const auto& [name, prefix] : hook.prefixes) add_prefix(name, prefix);
  if (hook.rewrite) rewrites_.push_back(hook.rewrite);
  for (const auto& [name, value] : hook.defaults) {
    if (!environment.contains(name)) defaults_.emplace(name, value);
  }
  for (const std::string& program : hook.programs) {
    // Or a script that looks for the program would find one that is not there.
    if (!FindRealProgram(program, environment) || !environment.contains("PATH")) continue;
    ASSAY_TRY(LinkRunner(root_ / kInterceptedFolder / program));
    add_prefix("PATH", (root_ / kInterceptedFolder).native() + ':');
  }
  return {};
}

Result<Hook> Hooks::ReadOwnAdapter(const std::string& folder, std::size_t number) const {
  const std::string text = ASSAY_TRY(ReadFile(Path(folder) / "adapter.json", kMaxManifestBytes));
  const json::value manifest = ASSAY_TRY(ParseJson(WithoutByteOrderMark(text)));
  if (IntegerAt(manifest, "protocol") != kAdapterProtocol)
    return Invalid("protocol: this version of Assay speaks {}", kAdapterProtocol);
  std::error_code ignored;
  const Path link = root_ / Format("adapter-{}", number);
  ASSAY_TRY(Link(std::filesystem::absolute(folder, ignored), link));
  Hook hook;
  hook.prefixes = ASSAY_TRY(TextsIn(manifest, "prefixes", link, seed_));
  hook.defaults = ASSAY_TRY(TextsIn(manifest, "defaults", link, seed_));
  for (const json::value& program : ItemsAt(manifest, "programs")) {
    if (!program.is_string() || std::string_view(program.get_string()).contains('/'))
      return Invalid("programs: expected names with no folder, such as ruby");
    hook.programs.emplace_back(program.get_string());
  }
  return hook;
}

Command Hooks::Keeping(Command command) const {
  for (const auto& rewrite : rewrites_) command = rewrite(std::move(command));
  for (const auto& [name, prefix] : prefixes_)
    command = KeepingPrefix(std::move(command), name, prefix);
  return command;
}

json::object Hooks::Removal(const json::object& environment) const {
  json::object changes = {{kPassedOnVariable, nullptr}};
  const auto current = [&](const std::string& name) {
    const json::value* value = changes.if_contains(name);
    if (value == nullptr) value = environment.if_contains(name);
    return value != nullptr && value->is_string() ? std::string(value->get_string()) : "";
  };
  for (const auto& [name, prefix] : prefixes_) {
    const std::string hooked = current(name);
    const std::string users = WithoutPrefix(hooked, prefix);
    if (users != hooked) changes[name] = users.empty() ? json::value() : json::value(users);
  }
  for (const auto& [name, value] : defaults_) {
    if (current(name) == value || name.starts_with("ASSAY_ADAPTER_")) changes[name] = nullptr;
  }
  return changes;
}

}  // namespace assay
