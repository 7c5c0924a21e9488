#pragma once

#include "frameworks/adapter.h"

namespace assay {

Framework Go();

}  // namespace assay
