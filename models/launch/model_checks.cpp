#include "models/launch/model_checks.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/launch/model_repository.h"

namespace rackglass {
namespace {

using Presence = ModelFacts::Presence;

constexpr double bytesPerMib = 1 << 20;
/// For graphs, activations and the runtime: the least and the most that is usual.
constexpr double leastOverheadMib = 1024;
constexpr double mostOverheadMib = 3072;

std::optional<double> weightsOf(const Recipe& recipe, const Values& values, const ModelFacts& model)
{
    return model.weightBytes(recipe.has(NamedCheck::Gguf), values.value(u"model"_s).section(u':', 1));
}

/// On each device.
struct MemoryNeed
{
    double weightsMib = 0;
    double mibPerToken = 0;
    int context = 0;

    double cacheMib() const { return mibPerToken * context; }
    bool knowsCache() const { return cacheMib() > 0; }
};

MemoryNeed needOf(double weightBytes, const Values& values, const ModelShape& shape, int devices)
{
    // Unless told otherwise, vLLM loads float32 as 16 bits.
    const bool runsFloat32 = values.value(u"dtype"_s) == u"float32";
    const double scale = shape.isFloat32 == runsFloat32 ? 1 : runsFloat32 ? 2 : 0.5;
    const int bytesPerValue = values.value(u"kv_cache_dtype"_s).startsWith(u"fp8") ? 1 : runsFloat32 ? 4 : 2;
    const double context = values.contains(u"max_model_len"_s) ? values[u"max_model_len"_s].toDouble()
                           : shape.usualContext > 0            ? shape.usualContext
                                                               : shape.context;
    return {weightBytes * scale / devices / bytesPerMib, shape.cacheBytesPerToken(devices, bytesPerValue) / bytesPerMib,
            int(std::min(context, 1e9))};
}

QString inWords(const MemoryNeed& need, const ModelShape& shape, double budgetMib, int devices)
{
    const QString cache = need.knowsCache()
                              ? u"%1%2 of KV cache for %3"_s.arg(shape.isHybrid ? u"at most "_s : QString(),
                                                                 format::mebibytes(need.cacheMib()),
                                                                 format::count(need.context, u"token"))
                              : u"a KV cache of unknown size"_s;
    return u"%1 of weights and %2, in %3 on %4"_s.arg(
        format::mebibytes(need.weightsMib), cache, format::mebibytes(budgetMib),
        devices == 1 ? u"one device"_s : u"each of %1 devices"_s.arg(devices));
}

LaunchCheck checkAccess(const QString& name, const LaunchFacts& facts)
{
    const ModelFacts& model = facts.model;
    const QString subject = u"Model"_s;
    if (model.access == ModelFacts::Access::Open && model.presence == Presence::OnHub)
        return {CheckLevel::Pass, subject, name + u" is open on the hub"_s};
    if (model.access == ModelFacts::Access::Granted && !facts.token.isEmpty())
        return {CheckLevel::Pass, subject, name + u" is gated or private, and your token opens it"_s};

    if (model.access == ModelFacts::Access::Untried && !facts.token.isEmpty())
        return {CheckLevel::Unknown, subject,
                name + u" is gated, and the hub has not said whether your token opens it"_s};

    const QString what = model.presence == Presence::Missing ? u"The hub has no model %1, or it is private"_s.arg(name)
                                                             : name + u" is gated"_s;
    if (facts.token.isEmpty() && facts.outfit.hasHubToken && model.access != ModelFacts::Access::Open)
        return {CheckLevel::Unknown, subject, what + u". The node's own token will be tried"_s};
    const QString advice = model.presence == Presence::Missing ? u"Check its name, or give a token that can see it"_s
                           : facts.token.isEmpty() ? u"Accept its terms on the hub, and give a token of that account"_s
                                                   : u"Your token does not open it. Accept its terms on the hub"_s;
    return {model.isCached ? CheckLevel::Warning : CheckLevel::Failure, subject,
            format::dotted({what, facts.tokenProblem}), advice};
}

LaunchCheck checkPresence(const Recipe& recipe, const QString& name, const LaunchFacts& facts)
{
    const ModelFacts& model = facts.model;
    const QString subject = u"Model"_s;
    const bool mayBeOnHub = recipe.parameterOfType(Parameter::Type::Model) && !ModelFacts::hubNameOf(name).isEmpty();
    switch (model.presence) {
    case Presence::OnNode: return {CheckLevel::Pass, subject, u"On the node, at "_s + printable(model.path, 400)};
    case Presence::Cached: return {CheckLevel::Pass, subject, name + u" is in the node's cache"_s};
    case Presence::Unreadable:
        return {CheckLevel::Failure, subject, name + u" cannot be read by this account"_s,
                u"Have its permissions changed"_s};
    default: break;
    }
    if (!mayBeOnHub)
        return {CheckLevel::Failure, subject, name + u" is not on the node"_s,
                u"Give a path on the node, not on this machine"_s};
    if (model.presence == Presence::Unknown)
        return {CheckLevel::Unknown, subject,
                u"%1 is %2 the node, and the hub cannot be asked: %3"_s.arg(
                    name, model.cachedBytes > 0 ? u"only in part on"_s : u"not on"_s, model.problem)};
    return checkAccess(name, facts);
}

std::optional<LaunchCheck> checkFormat(const Recipe& recipe, const Values& values, const ModelFacts& model)
{
    const bool isOnNode = model.presence == Presence::OnNode;
    const auto failed = [](const QString& text, const QString& advice) {
        return LaunchCheck{CheckLevel::Failure, u"Format"_s, text, advice};
    };
    if (recipe.has(NamedCheck::Gguf)) {
        QStringList ggufs;
        std::ranges::transform(model.files, std::back_inserter(ggufs), &ModelFacts::File::path);
        ggufs = ggufs.filter(QRegularExpression(uR"(\.gguf$)"_s));
        const bool hasGguf = !ggufs.isEmpty();
        if (isOnNode && (model.isFolder || model.shape.type.isEmpty()))
            return failed(u"That is not a GGUF file"_s, model.isFolder && hasGguf ? u"Name the file in that folder"_s
                                                                                  : u"Convert the model to GGUF"_s);
        if (!isOnNode && !model.files.empty() && !hasGguf)
            return failed(u"That repository has no GGUF file"_s, u"Look for one whose name ends in -GGUF"_s);
        if (!isOnNode && hasGguf && !weightsOf(recipe, values, model))
            return failed(u"That repository has no quantisation "_s + values.value(u"model"_s).section(u':', 1),
                          u"It has "_s + printable(format::someOf(ggufs, 6), 400));
    }
    if (isOnNode && !recipe.has(NamedCheck::Repository) && !model.whyIncomplete().isEmpty())
        return failed(model.whyIncomplete(), u"Download or copy it again"_s);
    if (!recipe.has(NamedCheck::Memory))
        return std::nullopt;
    const auto isConfig = [](const ModelFacts::File& file) {
        return file.path == u"config.json" || file.path == u"params.json";
    };
    if (isOnNode && model.isFolder && std::ranges::none_of(model.files, isConfig))
        return failed(u"That folder has no config.json"_s,
                      u"Give the folder of a whole model, not one above it or an adapter's"_s);
    if (!model.files.empty() && !weightsOf(recipe, values, model))
        return LaunchCheck{CheckLevel::Warning, u"Format"_s, u"It has no weights in safetensors or PyTorch's format"_s,
                           u"For GGUF, use llama.cpp"_s};
    return std::nullopt;
}

} // namespace

LaunchCheck checkMemory(const Recipe& recipe, const Values& values, const ModelFacts& model, int devices,
                        std::optional<double> mibEach)
{
    const QString subject = u"Memory"_s;
    const auto weights = weightsOf(recipe, values, model);
    if (!weights || !mibEach)
        return {CheckLevel::Unknown, subject,
                weights ? u"The devices do not say how much they have"_s : u"The model's size is not known"_s};

    const double budget = *mibEach * values.value(u"gpu_memory_utilization"_s, u"1"_s).toDouble();
    MemoryNeed need = needOf(*weights, values, model.shape, devices);
    // llama.cpp shortens the context by itself, and leaves to the CPU what does not fit.
    const bool adapts = recipe.has(NamedCheck::Gguf);
    if (adapts && !values.contains(u"max_model_len"_s))
        need.context = std::min(need.context, 4096);
    const double room = budget - need.weightsMib;
    const QString text = inWords(need, model.shape, budget, devices);
    if (adapts && room - need.cacheMib() < leastOverheadMib)
        return {CheckLevel::Warning, subject, u"Part of it will run on the CPU, slowly: "_s + text,
                u"Use more devices, a smaller quantisation or a shorter context"_s};
    static const QRegularExpression shrinking(uR"(--quantization|(^|\s)-q\s|offload)"_s);
    if (room - need.cacheMib() < mostOverheadMib && !adapts && values.value(u"extra_args"_s).contains(shrinking))
        return {CheckLevel::Warning, subject, u"It fits only if extra_args make it smaller: "_s + text};
    if (room < leastOverheadMib)
        return {CheckLevel::Failure, subject, u"It does not fit: "_s + text,
                u"Use more or larger devices, or a quantised model"_s};
    if (adapts || room - need.cacheMib() >= mostOverheadMib)
        return {need.knowsCache() ? CheckLevel::Pass : CheckLevel::Unknown, subject, text};

    constexpr int step = 1024;
    const int longest =
        need.knowsCache() ? int(std::max(room - mostOverheadMib, 0.0) / need.mibPerToken) / step * step : 0;
    const QString advice = longest > 0 ? u"Set max_model_len to %1 or less, or use more devices"_s.arg(longest)
                                       : u"Use more devices, or a quantised model"_s;
    const bool isSure = room - need.cacheMib() < leastOverheadMib && !model.shape.isHybrid;
    return {isSure ? CheckLevel::Failure : CheckLevel::Warning, subject,
            (isSure ? u"It does not fit: "_s : u"It may not fit: "_s) + text, advice};
}

LaunchChecks checkModel(const Recipe& recipe, const Values& values, const LaunchFacts& facts)
{
    const QString name = values.value(u"model"_s);
    const Parameter* parameter = recipe.parameter(u"model"_s);
    if (name.isEmpty() || (parameter->type != Parameter::Type::Model && parameter->type != Parameter::Type::Path))
        return {};
    const ModelFacts& model = facts.model;
    LaunchChecks checks{checkPresence(recipe, name, facts)};
    if (const auto format = checkFormat(recipe, values, model))
        checks.push_back(*format);
    if (recipe.has(NamedCheck::Repository) && model.presence == Presence::OnNode)
        checks.append_range(checkRepository(model, values.value(u"extra_args"_s)));
    if (!recipe.has(NamedCheck::Memory))
        return checks;

    if (model.shape.context > 0 && values.value(u"max_model_len"_s).toDouble() > model.shape.context) {
        // These lift the config's limit.
        static const QRegularExpression lifting(u"hf.overrides|rope.scaling|VLLM_ALLOW_LONG_MAX_MODEL_LEN"_s);
        checks.push_back({QString(values.value(u"extra_args"_s) + values.value(u"environment"_s)).contains(lifting)
                              ? CheckLevel::Warning
                              : CheckLevel::Failure,
                          u"Context"_s,
                          u"The model's config gives it only "_s + format::count(model.shape.context, u"token"),
                          u"Set max_model_len to %1 or less"_s.arg(model.shape.context)});
    }
    if (model.shape.hasOwnCode && !values.contains(u"trust_remote_code"_s))
        checks.push_back({CheckLevel::Unknown, u"Code"_s,
                          u"The model comes with code of its own, which will not be run. It may not load without"_s});
    return checks;
}

std::optional<double> bytesToDownload(const Recipe& recipe, const Values& values, const ModelFacts& model)
{
    if (model.isCached || !recipe.parameterOfType(Parameter::Type::Model)
        || (model.presence != Presence::OnHub && model.presence != Presence::Unknown))
        return 0;
    const auto weights = weightsOf(recipe, values, model);
    // What is cached of a repository of GGUF files is most likely another quantisation.
    return weights ? std::optional(std::max(*weights - (recipe.has(NamedCheck::Gguf) ? 0 : model.cachedBytes), 0.0))
                   : std::nullopt;
}

bool needsToken(const ModelFacts& model)
{
    return model.presence == Presence::Unknown || model.presence == Presence::Cached
           || model.access != ModelFacts::Access::Open;
}

} // namespace rackglass
