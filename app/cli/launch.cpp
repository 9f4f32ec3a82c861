#include "app/cli/commands.h"
#include "app/cli/console.h"
#include "app/cli/job_session.h"
#include "app/cli/server_session.h"
#include "app/cli/waiting.h"
#include "models/cluster/named_nodes.h"
#include "models/core/files.h"
#include "models/core/text.h"
#include "models/launch/hub_token.h"
#include "models/launch/node_search.h"

#include <QThreadPool>

namespace rackglass::cli {
namespace {

int printWhereItFits(std::vector<Site> sites, const LaunchRequest& request)
{
    const size_t all = sites.size();
    NodeSearch search(std::move(sites), request, all);
    const bool isWhole = waitUntil(search, [&search] { return search.isFinished(); });
    for (const NodeSearch::Finding& finding : search.findings())
        print(u"%1  %2  %3\n"_s
                  .arg(finding.node, finding.fits() ? u"fits"_s : u"no  "_s, printable(finding.inWords(), 400))
                  .toStdString());
    return isWhole && search.findings().front().fits() ? 0 : exitFailure;
}

Result<LaunchRequest> requestOf(const LaunchCommand& command, const Catalog& catalog)
{
    auto request = catalog.request(command.recipe, command.values);
    const auto token = command.tokenFile.isEmpty() ? QString() : readSecretFile(command.tokenFile);
    if (!request || !token)
        return failure(request ? token.error() : request.error());
    request->devices = command.indices;
    std::ranges::sort(request->devices);
    request->token = *token;
    request->startsOver = command.startsOver;
    return request;
}

Result<> saveWhatIsAsked(const LaunchCommand& command, const Catalog& catalog, const LaunchRequest& request)
{
    const auto saved = command.presetName.isEmpty() ? Result<>() : catalog.savePreset(command.presetName, request);
    if (!saved || !command.savesToken)
        return saved;
    return awaited<Result<>>(std::bind_front(saveHubToken, request.token)).value_or(failure(u"cancelled"_s));
}

} // namespace

int run(const LaunchCommand& command)
{
    const auto application = makeApplication<QCoreApplication>();
    const auto catalog = std::make_shared<const Catalog>(Catalog::load());
    const auto request = requestOf(command, *catalog);
    if (!request)
        return fail(request.error());
    auto nodes = NamedNodes::find({command.node.name}, command.node.source.savedName, command.node.source.config);
    if (!nodes)
        return fail(nodes.error());
    const bool isJob = request->recipe->job.has_value();
    if (isJob ? command.findsNode || command.manner.connects : command.startsOver || !command.passwordFile.isEmpty())
        return fail(isJob ? u"--find and --connect are for servers"_s
                          : u"--start-over and --sudo-password-file are for jobs"_s);
    if (nodes->size() > 1 && !command.findsNode && !isJob)
        return fail(u"A server is launched on one node. --find lists on which of several it fits"_s);
    if (const auto saved = saveWhatIsAsked(command, *catalog, *request); !saved)
        return fail(saved.error());

    const TerminalSignIn signIn;
    const std::vector sites = nodes->sites(true, signIn.canAsk());
    quitOnSignals();
    const int status = isJob ? runJobFromTerminal(sites, *request, command, signIn)
                       : command.findsNode
                           ? printWhereItFits(sites, *request)
                           : launchFromTerminal(sites.front(), catalog, *request, command.manner, signIn);
    QThreadPool::globalInstance()->waitForDone();
    return status;
}

} // namespace rackglass::cli
