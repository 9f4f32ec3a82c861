#include "models/launch/launch_plan.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/launch/launch_commands.h"
#include "models/launch/model_checks.h"
#include "models/launch/model_repository.h"

namespace rackglass {
namespace {

QString sizeInWords(double bytes)
{
    return format::mebibytes(bytes / (1 << 20));
}

/// Whether nothing tells it to keep to the node's loopback.
bool bindsAsItLikes(const Recipe& recipe, Runtime runtime)
{
    return sharesNodesNetwork(recipe, runtime)
           && !(wordsOf(recipe.arguments) + recipe.environment.values()).join(u' ').contains(u"{host}");
}

/// `replaced` may be null.
QSet<int> takenPorts(const ServerListing& listing, const ListedServer* replaced)
{
    QSet<int> taken = listing.ports;
    // One that is starting does not listen yet.
    for (const ListedServer& server : listing.servers) {
        for (const int port : server.isAlive() && &server != replaced ? server.record.ports.values() : QList<int>())
            taken << port;
    }
    for (const int port : replaced && !replaced->hasEnded() ? replaced->record.ports.values() : QList<int>())
        taken.remove(port);
    return taken;
}

QString portsInReach(const Recipe& recipe, const ServerRecord& record)
{
    QList<int> ports = record.ports.values();
    std::ranges::sort(ports);
    QStringList parts;
    std::ranges::transform(ports, std::back_inserter(parts), [](int port) { return QString::number(port); });
    if (record.isExposed || !bindsAsItLikes(recipe, record.runtime))
        parts << (record.isExposed ? u"on every interface"_s : u"on the node's loopback"_s);
    return parts.join(u", ");
}

LaunchChecks choosePorts(const LaunchRequest& request, const Values& values, const ServerListing& listing,
                         ServerRecord& record)
{
    const ListedServer* replaced = listing.find(request.replaces);
    QSet<int> taken = takenPorts(listing, replaced);
    LaunchChecks checks;
    for (const bool isGiven : {true, false}) {
        for (const Parameter& each : request.recipe->parameters) {
            if (each.type != Parameter::Type::Port || values.contains(each.name) != isGiven)
                continue;
            int port = isGiven    ? values[each.name].toInt()
                       : replaced ? replaced->record.ports.value(each.name, each.firstPort)
                                  : each.firstPort;
            if (isGiven && taken.contains(port))
                checks.push_back({CheckLevel::Failure, u"Port"_s, u"%1 is taken"_s.arg(port),
                                  u"Leave %1 empty, and a free one is picked"_s.arg(each.name)});
            while (!isGiven && taken.contains(port) && port < 65535)
                ++port;
            taken << port;
            record.ports.insert(each.name, port);
        }
    }
    if (checks.empty())
        checks.push_back({CheckLevel::Pass, u"Port"_s, portsInReach(*request.recipe, record)});
    return checks;
}

std::optional<LaunchCheck> checkDisk(std::optional<double> modelBytes, const RuntimeChoice& runtime,
                                     const Outfit& outfit)
{
    const QString subject = u"Disk"_s;
    const double imageBytes = runtime.hasImage ? 0 : runtime.image.sizeGib * (1 << 30);
    const auto& imageSpace = outfit.engine(runtime.runtime).space;
    const auto& cacheSpace = outfit.cacheSpace;
    if (modelBytes == 0 && imageBytes == 0)
        return std::nullopt;
    if (modelBytes && cacheSpace && *modelBytes > cacheSpace->freeBytes) {
        return LaunchCheck{CheckLevel::Failure, subject,
                           u"%1 is to be downloaded, and %2 has %3 free"_s.arg(sizeInWords(*modelBytes),
                                                                               printable(outfit.hubCache),
                                                                               sizeInWords(cacheSpace->freeBytes)),
                           u"Free some space, or set HF_HOME in environment to a larger disk"_s};
    }
    const bool sharesDisk = imageSpace && cacheSpace && imageSpace->fileSystem == cacheSpace->fileSystem;
    QStringList parts;
    if (modelBytes != 0)
        parts << u"The model takes %1 of %2 free"_s.arg(modelBytes ? sizeInWords(*modelBytes) : u"an unknown part"_s,
                                                        cacheSpace ? sizeInWords(cacheSpace->freeBytes) : u"what is"_s);
    if (imageBytes > 0)
        parts << u"The image takes about %1 of %2 free"_s.arg(
            sizeInWords(imageBytes), imageSpace ? sizeInWords(imageSpace->freeBytes) : u"what is"_s);
    if (imageBytes > 0 && imageSpace && imageBytes + (sharesDisk ? modelBytes.value_or(0) : 0) > imageSpace->freeBytes)
        return LaunchCheck{CheckLevel::Warning, subject, parts.join(u". "),
                           u"Free some space, as by removing old images"_s};
    const bool isKnown = modelBytes && (modelBytes == 0 || cacheSpace) && (imageBytes == 0 || imageSpace);
    return LaunchCheck{isKnown ? CheckLevel::Pass : CheckLevel::Unknown, subject, parts.join(u". ")};
}

QStringList consentsFor(const Recipe& recipe, const Values& values, const ServerRecord& record, const QString& commands)
{
    QStringList consents = recipe.consentsFor(values);
    static const QRegularExpression trust(u"trust[-_]remote[-_]code"_s, QRegularExpression::CaseInsensitiveOption);
    const Parameter* own = recipe.parameter(u"trust_remote_code"_s);
    const bool isTold = own && values.contains(own->name) && !own->consent.isEmpty();
    if (commands.contains(trust) && !isTold)
        consents << u"Its commands let the model's own code run on the node"_s;
    if (!record.isExposed && bindsAsItLikes(recipe, record.runtime))
        consents << u"Its recipe does not give it {host} to listen on, so it may be open to the network"_s;
    if (record.isExposed) {
        consents << u"Anybody who can reach the node can reach it, without encryption%1. "_s.arg(
                        record.runtime == Runtime::Docker ? u" and past UFW"_s : QString())
                        + (!record.hasKey                ? u"It has no key, so nothing is protected"_s
                           : recipe.openRoutes.isEmpty() ? u"Its recipe does not say which routes its key protects"_s
                                                         : u"No key protects "_s + recipe.openRoutes.join(u", "));
    }
    return consents;
}

ServerRecord recordFor(const LaunchRequest& request, const Values& values, const LaunchFacts& facts,
                       const DeviceChoice& devices, const RuntimeChoice& runtime)
{
    const Recipe& recipe = *request.recipe;
    const QString program =
        facts.outfit.program.isEmpty() ? values.value(u"program"_s, recipe.program) : facts.outfit.program;
    ServerRecord record{.id = request.id(),
                        .recipe = recipe.name,
                        .values = request.values,
                        .chosenDevices = request.devices,
                        .owner = ServerRecord::thisOwner(),
                        .started = facts.time,
                        .runtime = runtime.runtime,
                        .image = runtime.runtime == Runtime::Bare ? program : runtime.image.name,
                        .model = facts.model.path.isEmpty() ? values.value(u"model"_s) : facts.model.path,
                        .isExposed = values.contains(u"expose"_s),
                        .hasKey = !recipe.keyVariable.isEmpty()};
    if (recipe.api == Api::Triton)
        record.servedNames = modelsToLoad(facts.model, values.value(u"extra_args"_s));
    else if (recipe.api == Api::OpenAi && !record.model.isEmpty())
        record.servedNames = {servedNameOf(values, facts.model)};
    for (const DeviceFacts::Board& board : devices.boards)
        record.devices.push_back({board.device.index(), board.device.card->identity});
    return record;
}

LaunchChecks checkReplacing(const ListedServer& old, const LaunchFacts& facts)
{
    LaunchChecks checks;
    if (!old.hasEnded())
        checks.push_back(
            {CheckLevel::Pass, u"Server"_s, u"%1 is stopped first, and hands on its key"_s.arg(old.record.id)});
    if (old.record.hasToken && facts.token.isEmpty() && needsToken(facts.model) && !facts.outfit.hasHubToken)
        checks.push_back({CheckLevel::Failure, u"Token"_s,
                          u"It was started with a token for the hub, which the node does not keep"_s,
                          u"Give the token again"_s});
    return checks;
}

/// Empty if the server that is in the way can be removed.
QString whyNotReplaced(const LaunchRequest& request, const ServerListing& listing)
{
    const ListedServer* replaced = listing.find(request.replaces);
    return replaced && !replaced->isOwn ? u"%1 belongs to another account"_s.arg(request.replaces) : QString();
}

} // namespace

LaunchPlan LaunchPlan::of(const LaunchRequest& request, const LaunchFacts& given)
{
    const Recipe& recipe = *request.recipe;
    const Values values = recipe.completed(request.values);
    LaunchFacts facts = given;
    const bool isExample = !recipe.example.isEmpty() && values.value(u"model"_s) == u"example";
    if (isExample)
        facts.model = repositoryWith(recipe.example, u"%1/examples/%2"_s.arg(facts.outfit.ownCache, recipe.name));

    const DeviceChoice devices = DeviceChoice::of(request, facts);
    const RuntimeChoice runtime = RuntimeChoice::of(recipe, values, facts, devices);
    LaunchPlan plan;
    plan.obstacle = facts.obstacle.isEmpty() ? whyNotReplaced(request, facts.listing) : facts.obstacle;
    plan.record = recordFor(request, values, facts, devices, runtime);
    plan.passesToken = !facts.token.isEmpty() && needsToken(facts.model);
    for (const LaunchChecks& checks : {checkModel(recipe, values, facts), devices.checks, runtime.checks,
                                       choosePorts(request, values, facts.listing, plan.record)})
        plan.checks.insert(plan.checks.end(), checks.begin(), checks.end());
    plan.record.hasToken = plan.passesToken;
    if (const ListedServer* old = facts.listing.find(request.replaces))
        plan.checks.append_range(checkReplacing(*old, facts));
    // One may be about to replace the driver, restart Docker or take the devices.
    for (const QString& job : facts.listing.jobs)
        plan.checks.push_back(
            {CheckLevel::Failure, u"Job"_s, printable(job) + u" is running"_s, u"Let it end first"_s});
    const auto download = bytesToDownload(recipe, values, facts.model);
    if (const auto disk = checkDisk(download, runtime, facts.outfit))
        plan.checks.push_back(*disk);
    if (download != 0) {
        plan.download = facts.outfit.hubCache + u'/' + ModelFacts::cacheNameOf(plan.record.model) + u"/blobs"_s;
        plan.record.downloadBytes = download ? *download + facts.model.cachedBytes : 0;
    }

    const Arrangement arrangement{recipe, values, facts, devices, runtime, plan.record, isExample, plan.passesToken};
    plan.commands = commandsFor(arrangement);
    plan.consents = consentsFor(recipe, values, plan.record, plan.commands);
    if (const Mounts mounts = Mounts::of(arrangement); runtime.runtime != Runtime::Bare && plan.obstacle.isEmpty()
                                                       && !(mounts.readOnly + mounts.writable).filter(u":"_s).isEmpty())
        plan.obstacle = u"a path with a colon cannot be mounted in a container"_s;
    // Where the node could not be read, the checks are about nothing.
    if (facts.listing.account.isEmpty())
        plan.checks.clear();

    if (const ListedServer* twin = facts.listing.find(plan.record.id);
        twin && !twin->hasEnded() && !twin->isStopping && request.replaces != plan.record.id) {
        plan.isRunning = true;
        plan.record = twin->record;
        plan.consents.clear();
        plan.checks = {{CheckLevel::Pass, u"Server"_s,
                        u"It runs already, as %1 for %2"_s.arg(twin->record.id, twin->record.owner),
                        u"For a second one, name its devices or its port"_s}};
    }
    return plan;
}

} // namespace rackglass
