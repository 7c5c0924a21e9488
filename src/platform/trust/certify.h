#pragma once

#include <boost/json/object.hpp>

#include "platform/secrets.h"

namespace assay {

struct Certification {
  std::string subject;
  Decision decision;
  std::int64_t policy_version = 0;
  std::optional<Issued> issued;
};

// How a release stands against its tenant's policy, with nothing signed or stored.
Result<Predicate> Assess(Store& store, const Tenant& tenant, Candidate candidate, TimePoint now);

// Judges a release by its tenant's policy as of now, and signs and stores a certificate if it is
// met. With no subject named, it is that of the release's newest run.
Result<Certification> Certify(Store& store, const Vault& vault, const Tenant& tenant,
                              Candidate candidate, bool embedded, const Author& author);

boost::json::object IssuedObject(const Issued& issued);

// An empty tenant means any.
Result<Issued> FindCertificate(Store& store, const std::string& tenant, const std::string& id);
Result<Issued> RevokeCertificate(Store& store, const std::string& tenant, const std::string& id,
                                 const Author& author);

// A signed list of the revoked keys, and of the tenant's revoked certificates.
Result<std::string> SignRevocations(Store& store, const Vault& vault, const std::string& tenant,
                                    const Author& author);

}  // namespace assay
