#include "platform/tokens.h"

#include "base/crypto.h"
#include "base/enum_names.h"
#include "base/text.h"
#include "platform/trust/audit.h"

namespace assay {
namespace {

// The prefix lets a scanner find one that has leaked. So many random bits need no slow hash.
std::string NewText() { return "assay_" + RandomHex(24); }

boost::json::object Rights(const Token& token) {
  boost::json::object rights = {
      {"name", token.name}, {"role", Name(token.role)}, {"untrusted", token.untrusted}};
  if (token.expires) rights["expiresAt"] = FormatTime(*token.expires);
  return rights;
}

Result<> Keep(Store& store, const Token& token, const std::string& text, const Author& author) {
  return store.Transaction([&]() -> Result<> {
    ASSAY_TRY(store.tokens().Put(token, Sha256::Of(text)));
    return Audit(store, author, token.tenant, "token.create", token.id, Rights(token));
  });
}

}  // namespace

Result<Token> Authenticate(Store& store, const std::string& text, TimePoint now) {
  std::optional<Token> token = ASSAY_TRY(store.tokens().FindByDigest(Sha256::Of(text)));
  if (token && token->InForce(now)) return std::move(*token);
  return Fail(ErrorCode::kUnknownCaller, "the token is unknown, expired or revoked");
}

Result<std::string> Issue(Store& store, Token& token, const Author& author) {
  std::string text = NewText();
  token.id = RandomHex(6);
  ASSAY_TRY(Keep(store, token, text, author));
  return text;
}

Result<> Revoke(Store& store, const Token& token, const Author& author) {
  if (token.revoked) return {};
  return store.Transaction([&]() -> Result<> {
    ASSAY_TRY(store.tokens().Revoke(token.id, author.now));
    return Audit(store, author, token.tenant, "token.revoke", token.id, Rights(token));
  });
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
    return Keep(store,
                {.id = "admin",
                 .name = "admin",
                 .tenant = std::string(kEveryTenant),
                 .role = Role::kAdmin,
                 .created = now},
                text, {"assay serve", now, "the first token"});
  }));
  return stored && given.empty() ? std::optional(text) : std::nullopt;
}

}  // namespace assay
