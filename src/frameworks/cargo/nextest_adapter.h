#pragma once

#include <memory>

#include "frameworks/adapter.h"

namespace assay {

std::unique_ptr<Adapter> MakeNextestAdapter(Shard& shard);

}  // namespace assay
