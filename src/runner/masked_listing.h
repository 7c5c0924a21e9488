#pragma once

#include <vector>

#include "base/secret_mask.h"
#include "model/protocol.h"

namespace assay {

// A listing with its secrets masked. That can give two units one id, and the platform pairs such
// twins in the order listed. So they are put in the order of their true ids: otherwise shards that
// list in different orders could run one of them twice and the other never.
class MaskedListing {
 public:
  MaskedListing(const Listing& original, const SecretMask& mask);

  [[nodiscard]] const Listing& listing() const { return listing_; }
  // Turns the reply to `listing` into the reply to the original.
  [[nodiscard]] ListingReply ForOriginal(ListingReply reply) const;

 private:
  Listing listing_;
  std::vector<std::size_t> place_;  // Of each original unit, in listing_.
};

}  // namespace assay
