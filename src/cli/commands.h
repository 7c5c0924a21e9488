#pragma once

#include "cli/options.h"

namespace assay {

Result<ExitCode> RunCommand(const Options& options);
Result<ExitCode> PlanCommand(const Options& options);

Result<ExitCode> WhatIfAdmissionCommand(const Options& options);

Result<ExitCode> ListCommand(const Options& options);
Result<ExitCode> ShowCommand(const Options& options);
Result<ExitCode> EventsCommand(const Options& options);
Result<ExitCode> LogsCommand(const Options& options);
Result<ExitCode> ExplainCommand(const Options& options);
Result<ExitCode> CancelCommand(const Options& options);
Result<ExitCode> RerunCommand(const Options& options);

}  // namespace assay
