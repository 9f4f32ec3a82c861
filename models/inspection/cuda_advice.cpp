#include "models/inspection/cuda_advice.h"

#include "models/core/text.h"
#include "models/remote/command.h"

namespace rackglass {
namespace {

bool isRedHat(const SystemFacts& system)
{
    return system.osFamily.contains(u"rhel") || system.osFamily.contains(u"fedora");
}

QString install(const SystemFacts& system, const QString& packages)
{
    const bool isSuse = system.osFamily.contains(u"suse");
    return u"sudo %1 install %2"_s.arg(isRedHat(system) ? u"dnf"_s : isSuse ? u"zypper"_s : u"apt-get"_s, packages);
}

} // namespace

void adviseToolkit(const SystemFacts& system, const DeviceFacts& devices, const CudaTable& table, Readiness& result)
{
    const auto stack = CudaStack::choose(system, devices, table, {});
    if (!stack) {
        result.advice = u"Nothing: %1."_s.arg(stack.error());
        return;
    }
    const QString range =
        (stack->oldest < stack->newest ? stack->oldest.toString() + u" to "_s : QString()) + stack->newest.toString();
    result.advice = stack->newDriver > 0
                        ? u"Driver %1 would fit these GPUs, and with it CUDA %2."_s.arg(stack->newDriver).arg(range)
                        : u"CUDA %1 would fit these GPUs and this driver."_s.arg(range);
    if (stack->newDriver > 0 && isRedHat(system))
        result.commands << u"sudo dnf module install nvidia-driver:%1-%2"_s.arg(stack->newDriver)
                               .arg(stack->driverPackage == u"nvidia-open" ? u"open"_s : u"dkms"_s);
    else if (stack->newDriver > 0)
        result.commands << install(system, u"nvidia-driver-pinning-%1"_s.arg(stack->newDriver))
                        << install(system, stack->driverPackage);
    if (stack->isToolkitNew)
        result.commands << install(system, u"cuda-toolkit-"_s + stack->toolkit.toString().replace(u'.', u'-'));
    if (!result.commands.isEmpty())
        result.advice += u" The packages come from NVIDIA's repository."_s;
    result.commands << u"export PATH=%1:$PATH"_s.arg(shellQuoted(stack->nvcc.section(u'/', 0, -2)));
    adviseCompiler(system, *stack, result);
}

void adviseCompiler(const SystemFacts& system, const CudaStack& stack, Readiness& result)
{
    if (!system.gcc.isNull() && system.gcc.majorVersion() <= stack.gcc)
        return;
    const QString number = QString::number(stack.gcc);
    result.advice =
        (result.advice + u" CUDA %1 takes GCC %2 or older."_s.arg(stack.toolkit.toString(), number)).trimmed();
    if (stack.isCompilerNew)
        result.commands << install(system, isRedHat(system)                    ? u"gcc-toolset-"_s + number
                                           : system.osFamily.contains(u"suse") ? u"gcc%1-c++"_s.arg(number)
                                                                               : stack.compiler);
    result.commands << u"nvcc -ccbin %1 YOUR_FILE.cu"_s.arg(
        shellQuoted(stack.isCompilerNew && isRedHat(system) ? u"/opt/rh/gcc-toolset-%1/root/usr/bin/g++"_s.arg(number)
                                                            : stack.compiler));
}

} // namespace rackglass
