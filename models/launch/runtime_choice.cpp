#include "models/launch/runtime_choice.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/faults/kernel_log.h"
#include "models/inspection/readiness.h"

namespace rackglass {
namespace {

LaunchCheck cudaFit(const Recipe::Image& image, const LaunchFacts& facts, const DeviceChoice& devices)
{
    const CudaTable& table = facts.tables->cuda;
    const QString subject = u"Image"_s;
    for (const DeviceFacts::Board& board : devices.boards) {
        const CudaTable::Capability* known = table.capability(board.capability);
        const Version capability = Version::fromString(board.capability);
        if ((known && !known->isServedBy(image.cuda)) || (!capability.isNull() && capability < image.capability))
            return {CheckLevel::Failure, subject,
                    u"%1 is not built for compute capability %2"_s.arg(image.name, board.capability),
                    u"Set image to one that is"_s};
    }
    const QString driver = facts.devices.driver(Vendor::Nvidia);
    const QString text = u"%1 is for CUDA %2"_s.arg(image.name, image.cuda.toString());
    if (driver.isEmpty() || facts.devices.cuda.isNull())
        return {driver.isEmpty() ? CheckLevel::Unknown : CheckLevel::Failure, subject,
                text + u", and the driver is unknown or too old"_s};
    if (facts.devices.cuda >= image.cuda)
        return {CheckLevel::Pass, subject, text + u", which driver %1 runs"_s.arg(driver)};
    const CudaTable::Toolkit* toolkit = table.toolkit(image.cuda);
    const QString advice =
        u"Have the driver upgraded%1, or set image"_s.arg(toolkit ? u" to "_s + toolkit->driver : QString());
    const QString older = text + u", and driver %1 is for %2"_s.arg(driver, facts.devices.cuda.toString());
    // NVIDIA's base images admit an older driver only for professional cards, and not of a short-lived branch.
    static const QRegularExpression isRefused(uR"(GeForce|TITAN|^(525|530|545|555)\.)"_s);
    if (facts.devices.cuda.majorVersion() == image.cuda.majorVersion()
        && !QString(driver + devices.boards.front().device.card->model).contains(isRefused))
        return {CheckLevel::Warning, subject, older + u". That mostly works"_s, advice};
    const int branch = std::max(table.usualDriver, toolkit ? Version::fromString(toolkit->driver).majorVersion() : 0);
    return {CheckLevel::Failure,
            subject,
            older,
            advice,
            {driverJobFor(Vendor::Nvidia), {{u"driver"_s, QString::number(branch)}}}};
}

LaunchCheck gaudiFit(const Recipe::Image& image, const DeviceFacts& devices)
{
    const Version release = devices.gaudiRelease();
    const QString text = u"%1 is for Gaudi software %2"_s.arg(image.name, image.software.toString());
    if (release.isNull())
        return {CheckLevel::Unknown, u"Image"_s, text + u", and the node's is unknown"_s};
    const bool isSame = Version::commonPrefix(release, image.software).segmentCount() >= 2;
    return {isSame ? CheckLevel::Pass : CheckLevel::Warning, u"Image"_s,
            text + u", and the node has "_s + release.toString(),
            isSame ? QString() : u"Set image to one of the node's release"_s};
}

LaunchCheck fitOf(const Recipe::Image& image, const LaunchFacts& facts, const DeviceChoice& devices)
{
    return !image.cuda.isNull()       ? cudaFit(image, facts, devices)
           : !image.software.isNull() ? gaudiFit(image, facts.devices)
                                      : LaunchCheck{CheckLevel::Pass, u"Image"_s, image.name};
}

void chooseImage(const Recipe& recipe, const QString& wished, const LaunchFacts& facts, const DeviceChoice& devices,
                 RuntimeChoice& choice)
{
    std::vector<Recipe::Image> candidates;
    std::ranges::copy_if(recipe.images, std::back_inserter(candidates), [&](const Recipe::Image& image) {
        return image.hardware == devices.hardware && (wished.isEmpty() || image.name == wished);
    });
    if (candidates.empty()) {
        choice.image = {.name = wished.isEmpty() ? u"IMAGE"_s : wished};
        choice.checks.push_back(
            wished.isEmpty()
                ? LaunchCheck{CheckLevel::Failure, u"Image"_s, u"The recipe has none for "_s + nameOf(devices.hardware),
                              u"Set image, or set runtime to bare"_s}
                : LaunchCheck{CheckLevel::Unknown, u"Image"_s,
                              wished + u" is your choice, and is not checked against the driver"_s});
        return;
    }
    // For Gaudi, the newest that is not newer than the node, or else the oldest.
    const Version release = facts.devices.gaudiRelease();
    choice.image = std::ranges::min(candidates, {}, [&](const Recipe::Image& image) {
        const bool isNewer = !release.isNull() && image.software > release;
        const CheckLevel fit = fitOf(image, facts, devices).level;
        return std::tuple(fit == CheckLevel::Failure, image.isLastResort, fit, isNewer,
                          isNewer ? image.software : Version());
    });
    choice.checks.push_back(fitOf(choice.image, facts, devices));
    const QString& type = facts.model.shape.type;
    if (std::ranges::any_of(choice.image.unsupportedModels,
                            [&type](const QString& start) { return type.startsWith(start); }))
        choice.checks.push_back({CheckLevel::Warning, u"Image"_s,
                                 u"This release is known not to run %1 models"_s.arg(type),
                                 u"Have the Gaudi software upgraded, or choose another model"_s});
}

/// Why it cannot be used for those devices; empty if it can.
QString whyNotUnder(Runtime runtime, const Recipe& recipe, const Values& values, const Outfit& outfit,
                    const DeviceChoice& devices)
{
    if (runtime == Runtime::Bare)
        return outfit.program.isEmpty() ? values.value(u"program"_s, recipe.program) + u" was not found"_s : QString();
    const Outfit::Engine& engine = outfit.engine(runtime);
    if (!engine.problem.isEmpty())
        return engine.problem;
    const auto lacksRenderNode = [&outfit](const DeviceFacts::Board& board) {
        return !outfit.renderNodes.contains(pciDevice(board.device.card->pciAddress));
    };
    switch (devices.hardware) {
    case Hardware::Nvidia:
        if (runtime == Runtime::Podman)
            return outfit.cdiDevices.filter(u"nvidia.com/gpu="_s).isEmpty()
                       ? u"it has no CDI devices (nvidia-ctk cdi generate)"_s
                       : QString();
        return engine.runtimes.contains(u"nvidia"_s) || outfit.tools.contains(u"nvidia-container-runtime-hook"_s)
                   ? QString()
                   : u"it lacks the NVIDIA Container Toolkit"_s;
    case Hardware::Intel: return engine.runtimes.contains(u"habana"_s) ? QString() : u"it lacks the habana runtime"_s;
    case Hardware::Amd:
        return std::ranges::any_of(devices.boards, lacksRenderNode) ? u"the devices are not in /dev/dri/by-path"_s
                                                                    : QString();
    case Hardware::Cpu: break;
    }
    return {};
}

std::vector<Runtime> runtimesFor(const Recipe& recipe, const Values& values, Hardware hardware)
{
    if (const auto wished = fromName<Runtime>(values.value(u"runtime"_s)))
        return {*wished};
    if (values.contains(u"image"_s))
        return {Runtime::Docker, Runtime::Podman};
    if (values.contains(u"program"_s) || !std::ranges::contains(recipe.images, hardware, &Recipe::Image::hardware))
        return {Runtime::Bare};
    // An image is known to suit the driver, which a program that happens to be there is not.
    return {Runtime::Docker, Runtime::Podman, Runtime::Bare};
}

} // namespace

RuntimeChoice RuntimeChoice::of(const Recipe& recipe, const Values& values, const LaunchFacts& facts,
                                const DeviceChoice& devices)
{
    const Outfit& outfit = facts.outfit;
    const std::vector candidates = runtimesFor(recipe, values, devices.hardware);
    RuntimeChoice choice{candidates.front()};
    QStringList refusals;
    for (const Runtime runtime : candidates) {
        const QString why = whyNotUnder(runtime, recipe, values, outfit, devices);
        if (why.isEmpty()) {
            choice = {.runtime = runtime,
                      .checks = {{CheckLevel::Pass, u"Runtime"_s,
                                  runtime == Runtime::Bare ? u"A bare process: "_s + printable(outfit.program, 400)
                                                           : nameOf(runtime)}}};
            break;
        }
        refusals << nameOf(runtime) + u": "_s + why;
    }
    if (choice.checks.empty()) {
        const bool lacksGroup = refusals.join(u' ').contains(u"may not use");
        choice.checks = {{CheckLevel::Failure, u"Runtime"_s, refusals.join(u"; "),
                          (lacksGroup ? u"Have this account added to the docker group, then restart Rackglass"_s
                                      : u"Have a container engine set up for these devices"_s)
                              + u"; or install %1 in a venv, and set program to that"_s.arg(recipe.program)}};
        if (candidates.front() == Runtime::Docker && devices.hardware <= Hardware::Intel)
            choice.checks.back().remedy = {u"containers"_s,
                                           lacksGroup ? Values{{u"docker_group"_s, u"true"_s}} : Values()};
    }
    if (outfit.endsAtLogout && choice.runtime != Runtime::Docker)
        choice.checks.push_back({CheckLevel::Warning, u"Runtime"_s, u"This node ends a user's processes at logout"_s,
                                 u"Run loginctl enable-linger there"_s});
    const auto isUnnumbered = [&outfit](const DeviceFacts::Board& board) {
        return !outfit.hipIndexOf(*board.device.card);
    };
    if (choice.runtime == Runtime::Bare && devices.hardware == Hardware::Amd
        && std::ranges::any_of(devices.boards, isUnnumbered))
        choice.checks.push_back({CheckLevel::Failure, u"Runtime"_s,
                                 u"It is not known how HIP numbers these devices, so it could take others"_s,
                                 u"Have this account added to the render group, or use a container"_s});
    if (choice.runtime == Runtime::Bare)
        return choice;

    chooseImage(recipe, values.value(u"image"_s), facts, devices, choice);
    // Docker leaves out the name of its own registry, and both imply a tag.
    static const QRegularExpression implied(uR"(^(docker\.io/(library/)?|localhost/)|:latest$)"_s);
    choice.hasImage = std::ranges::any_of(
        outfit.engine(choice.runtime).images,
        [wanted = QString(choice.image.name).remove(implied)](QString each) { return each.remove(implied) == wanted; });
    if (!choice.hasImage && !choice.image.build.empty() && !outfit.tools.contains(u"git"_s))
        choice.checks.push_back({CheckLevel::Failure, u"Image"_s, u"It has to be built, and git is not installed"_s,
                                 u"Have git installed, or set image"_s});
    return choice;
}

RuntimeChoice RuntimeChoice::ofImage(const Recipe& recipe, const QString& wished, const LaunchFacts& facts,
                                     const DeviceChoice& devices)
{
    RuntimeChoice choice{Runtime::Docker};
    chooseImage(recipe, wished, facts, devices, choice);
    return choice;
}

} // namespace rackglass
