#pragma once

// The parameters and the shapes of answer that many routes share.

#include "model/codecs.h"
#include "model/source.h"

namespace assay {

// The parameter `tenant` in a query.
template <typename P>
schema::Field TenantParameter(P member) {
  return schema::Optional("tenant", member, Line())
      .In(schema::Place::kQuery)
      .Doc("Needed only with a token of every tenant.");
}

// The parameter `repository` in a query.
template <typename P>
schema::Field RepositoryParameter(P member) {
  return schema::Optional("repository", member, Line())
      .In(schema::Place::kQuery)
      .Doc("A dash stands for the unnamed one.");
}

// The parameter `cursor` of a list that comes in pages. It is a number, which travels as text.
schema::Codec<std::int64_t> CursorText();
// For a list in which the cursor 0 differs from none, so that the member must stay text.
schema::Codec<std::string> UnparsedCursor();
template <typename P, typename T = std::int64_t>
schema::Field CursorParameter(P member, schema::Codec<T> codec = CursorText()) {
  return schema::Optional("cursor", member, std::move(codec))
      .Doc("The `nextCursor` of the page before.");
}

// The parameter `limit` of a list.
template <typename P>
schema::Field LimitParameter(P member, std::int64_t most, std::int64_t least = 1) {
  return schema::Optional("limit", member, schema::Integer<std::int64_t>(least, most));
}

// The parameter `window`, for Call::WindowStart.
template <typename P>
schema::Field WindowParameter(P member) {
  return schema::Optional("window", member, schema::Text({.most = 50}))
      .Doc("How far back to look.");
}

// The input of a route that lists a tenant's things.
struct TenantQuery {
  std::string tenant;

  static schema::Table Fields() { return {TenantParameter(&TenantQuery::tenant)}; }
};

// The same, for things that may belong to a repository.
struct RepositoryQuery {
  std::string tenant;
  std::string repository;

  static schema::Table Fields() {
    using T = RepositoryQuery;
    return {TenantParameter(&T::tenant), RepositoryParameter(&T::repository)};
  }
};

// The input of a route whose path names a suite.
struct SuiteInPath {
  std::string suite;
  std::string tenant;
  std::string repository;

  [[nodiscard]] SuiteId id() const { return {tenant, repository, suite}; }
  static schema::Table Fields() {
    using T = SuiteInPath;
    return {Required("suite", &T::suite, Line()), TenantParameter(&T::tenant),
            Optional("repository", &T::repository, Line())
                .Doc("If absent, the unnamed one, or else the only one that has such a suite.")};
  }
};

// The input of a route whose path names one thing.
struct IdInPath {
  std::string id;

  static schema::Table Fields() { return {Required("id", &IdInPath::id, Line())}; }
};

// A JSON key as a template's argument.
template <std::size_t kSize>
struct JsonKey {
  // NOLINTNEXTLINE(modernize-avoid-c-arrays): it takes a string literal.
  constexpr JsonKey(const char (&key)[kSize]) : text(std::to_array(key)) {}
  std::array<char, kSize> text;
};

// An answer that is one list, such as {"secrets": [...]}.
template <JsonKey kKey, typename T>
struct Listed {
  std::vector<T> items;

  static schema::Table Fields() { return {Required(kKey.text.data(), &Listed::items)}; }
};

// The same for one page of a list.
template <JsonKey kKey, typename T>
struct Page {
  std::vector<T> items;
  std::optional<std::string> next_cursor;

  static schema::Table Fields() {
    return {Required(kKey.text.data(), &Page::items),
            Required("nextCursor", &Page::next_cursor).Doc("Null on the last page.")};
  }
};

// Cuts rows that were read with a limit of one more down to a page. Returns the next cursor, which
// is `position` of the last row, if there was more.
template <typename T, typename Position>
std::optional<std::string> CutToPage(std::vector<T>& rows, std::int64_t limit, Position position) {
  if (std::ssize(rows) <= limit) return std::nullopt;
  rows.pop_back();
  return std::to_string(std::invoke(position, rows.back()));
}

}  // namespace assay
