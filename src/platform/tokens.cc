#include "platform/tokens.h"

#include "base/crypto.h"
#include "base/text.h"

namespace assay {
namespace {

// The prefix lets a scanner find one that has leaked. So many random bits need no slow hash.
std::string NewText() { return "assay_" + RandomHex(24); }

}  // namespace

Result<Token> Authenticate(Store& store, const std::string& text, TimePoint now) {
  std::optional<Token> token = ASSAY_TRY(store.tokens().FindByDigest(Sha256::Of(text)));
  if (token && token->InForce(now)) return std::move(*token);
  return Fail(ErrorCode::kUnknownCaller, "the token is unknown, expired or revoked");
}

Result<std::string> Issue(Store& store, Token& token) {
  std::string text = NewText();
  token.id = RandomHex(6);
  ASSAY_TRY(store.tokens().Put(token, Sha256::Of(text)));
  return text;
}

Result<std::optional<std::string>> EnsureFirstToken(Store& store, const std::string& given,
                                                    TimePoint now) {
  const std::string text = given.empty() ? NewText() : given;
  bool stored = false;
  ASSAY_TRY(store.Transaction([&]() -> Result<> {
    // One that has been revoked stays so until its text changes.
    stored = given.empty() ? ASSAY_TRY(store.tokens().List("")).empty()
                           : !ASSAY_TRY(store.tokens().FindByDigest(Sha256::Of(text)));
    if (!stored) return {};
    return store.tokens().Put({.id = "admin",
                               .name = "admin",
                               .tenant = std::string(kEveryTenant),
                               .role = Role::kAdmin,
                               .created = now},
                              Sha256::Of(text));
  }));
  return stored && given.empty() ? std::optional(text) : std::nullopt;
}

}  // namespace assay
