#pragma once

#include "base/result.h"
#include "store/sqlite.h"

namespace assay {

// Applies the files in migrations/ that the database has not had, each in one transaction.
// Refuses a database that a later version has written.
Result<> Migrate(Sqlite& database);

}  // namespace assay
