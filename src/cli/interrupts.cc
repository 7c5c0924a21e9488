#include "cli/interrupts.h"

#include <atomic>
#include <csignal>

namespace assay {
namespace {

std::atomic<int> interrupts = 0;  // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

}  // namespace

std::vector<int> CancellingSignals() {
  std::vector<int> signals = {SIGINT, SIGTERM};
  // Under nohup a hang-up is to be ignored.
  struct sigaction hang_up{};
  if (sigaction(SIGHUP, nullptr, &hang_up) == 0 && hang_up.sa_handler != SIG_IGN)
    signals.push_back(SIGHUP);
  return signals;
}

void CatchInterrupts() {
  for (const int signal : CancellingSignals())
    static_cast<void>(std::signal(signal, [](int /*signal*/) { ++interrupts; }));
}

int Interrupts() { return interrupts; }

}  // namespace assay
