#pragma once

#include <vector>

namespace assay {

// Those by which a person or a CI system cancels a command.
std::vector<int> CancellingSignals();

// For a command with no event loop: from now on they are only counted.
void CatchInterrupts();
int Interrupts();

}  // namespace assay
