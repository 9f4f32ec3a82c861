#pragma once

#include "models/inspection/cuda_stack.h"
#include "models/inspection/readiness.h"

namespace rackglass {

/// Adds which versions would fit, and the commands by which that system gets them.
void adviseToolkit(const SystemFacts& system, const DeviceFacts& devices, const CudaTable& table, Readiness& result);
/// The same for the compiler alone, if the present one does not fit.
void adviseCompiler(const SystemFacts& system, const CudaStack& stack, Readiness& result);

} // namespace rackglass
