#pragma once

#include <optional>
#include <string>

#include "model/token.h"
#include "store/store.h"

namespace assay {

// Fails with kUnknownCaller, and in the same words, whatever is wrong with the token.
Result<Token> Authenticate(Store& store, const std::string& text, TimePoint now);

// Gives the token an id and stores it. Returns its text, which nobody can learn again.
Result<std::string> Issue(Store& store, Token& token, const Author& author);
Result<> Revoke(Store& store, const Token& token, const Author& author);

// `given` becomes the text of the token `admin`. Without one, an installation that has no token yet
// gets a new one, whose text is returned.
Result<std::optional<std::string>> EnsureFirstToken(Store& store, const std::string& given,
                                                    TimePoint now);

}  // namespace assay
