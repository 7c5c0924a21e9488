#pragma once

#include "base/process.h"
#include "model/source.h"

namespace assay {

// What the variables of GitHub Actions, GitLab, Buildkite or Jenkins say of the code.
Origin OriginInCi(const Environment& environment);

// Fills what `given` leaves empty from those variables, and then from git in `folder`. Outside a
// pull request, the commit that is checked out of the same repository wins over the variables'.
Origin CompleteOrigin(Origin given, const Environment& environment, const Path& folder);

// "git@host:team/shop.git" and "https://me:token@host/team/shop" both give "team/shop".
std::string RepositoryName(std::string_view url);

}  // namespace assay
