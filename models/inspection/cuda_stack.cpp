#include "models/inspection/cuda_stack.h"

#include "models/core/text.h"

#include <span>

namespace rackglass {

namespace {

using Toolkits = std::vector<CudaTable::Toolkit>;

/// Without a driver, by their PCI ids.
std::vector<const CudaTable::Capability*> capabilitiesOf(const SystemFacts& system, const DeviceFacts& devices,
                                                         const CudaTable& table)
{
    std::vector<const CudaTable::Capability*> found;
    for (const DeviceFacts::Board& board : devices.boards) {
        if (board.device.card->vendor == Vendor::Nvidia)
            found.push_back(table.capability(board.capability));
    }
    for (const auto& [vendor, id] :
         devices.boards.empty() ? std::span(system.accelerators) : std::span<const SystemFacts::Accelerator>()) {
        if (vendor == Vendor::Nvidia)
            found.push_back(table.capabilityOfPciId(id));
    }
    std::erase(found, nullptr);
    return found;
}

int branchOf(const CudaTable::Toolkit& toolkit)
{
    return Version::fromString(toolkit.driver).majorVersion();
}

/// The one that a build would use comes first. Null if the node has none of those.
const SystemFacts::Program* presentOf(const Toolkits& toolkits, const SystemFacts& system)
{
    const auto found = std::ranges::find_if(system.toolkits, [&toolkits](const SystemFacts::Program& each) {
        return std::ranges::contains(toolkits, each.version, &CudaTable::Toolkit::version);
    });
    return found == system.toolkits.end() ? nullptr : &*found;
}

void chooseCompiler(CudaStack& stack, const SystemFacts& system, const CudaTable::Ubuntu* ubuntu)
{
    const auto fits = [&stack](const SystemFacts::Program& each) { return each.version.majorVersion() <= stack.gcc; };
    const auto& compilers = system.compilers;
    auto present =
        std::ranges::find_if(compilers, [&](const auto& each) { return fits(each) && each.version == system.gcc; });
    if (present == compilers.end())
        present = std::ranges::find_if(compilers, fits);
    stack.isCompilerNew = present == compilers.end();
    stack.compiler =
        stack.isCompilerNew ? u"g++-%1"_s.arg(ubuntu ? std::min(ubuntu->gcc, stack.gcc) : stack.gcc) : present->path;
}

} // namespace

Result<CudaStack> CudaStack::choose(const SystemFacts& system, const DeviceFacts& devices, const CudaTable& table,
                                    const Wish& wish)
{
    const auto capabilities = capabilitiesOf(system, devices, table);
    const CudaTable::Ubuntu* ubuntu = system.osId == u"ubuntu" ? table.ubuntu(system.osVersion) : nullptr;
    Toolkits serving = table.toolkits;
    std::erase_if(serving, [&](const CudaTable::Toolkit& each) {
        const bool canBeHad = !ubuntu || each.version >= ubuntu->firstToolkit || presentOf({each}, system);
        return !canBeHad || (!wish.toolkit.isNull() && each.version != wish.toolkit)
               || std::ranges::any_of(
                   capabilities, [&each](const auto* capability) { return !capability->isServedBy(each.version); });
    });
    if (serving.empty())
        return failure(wish.toolkit.isNull()
                           ? u"no one toolkit serves all of these GPUs"_s
                           : u"CUDA %1 is not known to serve these GPUs on this system"_s.arg(wish.toolkit.toString()));

    CudaStack stack{.oldest = serving.front().version};
    const int present = Version::fromString(devices.driver(Vendor::Nvidia)).majorVersion();
    if (wish.driver > 0 ? wish.driver != present : present == 0 || devices.cuda < stack.oldest) {
        stack.newDriver =
            wish.driver > 0
                ? wish.driver
                : std::max({table.usualDriver, ubuntu ? ubuntu->usualDriver : 0, branchOf(serving.front())});
        // The GPUs that CUDA has dropped are also those that the open modules do not drive.
        const bool isOld =
            std::ranges::any_of(capabilities, [](const auto* capability) { return !capability->last.isNull(); });
        stack.driverPackage = isOld ? u"cuda-drivers"_s : u"nvidia-open"_s;
        const auto isTooOld = [&](const auto* capability) {
            return capability->lastDriver > 0 && capability->lastDriver < stack.newDriver;
        };
        if (const auto old = std::ranges::find_if(capabilities, isTooOld); old != capabilities.end())
            return failure(u"the last driver for these GPUs is of branch %1"_s.arg((*old)->lastDriver));
    }
    std::erase_if(serving, [&](const CudaTable::Toolkit& each) {
        return stack.newDriver > 0 ? branchOf(each) > stack.newDriver : each.version > devices.cuda;
    });
    if (serving.empty())
        return failure(u"driver %1 is too old for CUDA %2"_s.arg(wish.driver).arg(stack.oldest.toString()));

    stack.newest = serving.back().version;
    const SystemFacts::Program* kept = presentOf(serving, system);
    stack.toolkit = kept ? kept->version : stack.newest;
    stack.isToolkitNew = !kept;
    stack.nvcc = kept ? kept->path : u"/usr/local/cuda-%1/bin/nvcc"_s.arg(stack.toolkit.toString());
    stack.gcc = table.toolkit(stack.toolkit)->gcc;
    chooseCompiler(stack, system, ubuntu);
    return stack;
}

} // namespace rackglass
