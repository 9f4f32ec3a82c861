#include "app/cli/command_line.h"

#include "app/cli/console.h"
#include "app/cli/options.h"
#include "models/core/text.h"
#include "models/fleet/host_range.h"

#include <QRegularExpression>

#include <CLI/CLI.hpp>

namespace rackglass::cli {
namespace {

constexpr const char* targetHelp =
    "A TARGET is a host, host:port, [v6]:port, a URL, or a range such as 'gpu[001-128]'. A bare host is tried on\n"
    "the usual ports of the exporters. KEY=VALUE after targets labels them, as in 'gpu[01-16]' rack=r01.\n"
    "With no target, --nodes, --prometheus, --cluster or --demo, the last cluster is used.";

void addSeconds(CLI::App& app, const std::string& name, std::optional<Duration>& target, const std::string& help)
{
    const auto store = [&target](double seconds) {
        target = fromSeconds(std::isfinite(seconds) ? std::clamp(seconds, -1.0, 1e9) : -1);
    };
    app.add_option_function<double>(name, store, help)->type_name("SECONDS");
}

template <NamedEnum Enum, typename Target>
void addChoice(CLI::App& app, const std::string& name, Target& target, const std::string& help)
{
    const QStringList names = allNames<Enum>();
    const auto store = [&target, name, names](const std::string& word) {
        const auto value = fromName<Enum>(QString::fromStdString(word).toLower().replace("isation"_L1, "ization"_L1));
        if (!value)
            throw CLI::ValidationError(name, word + " is not one of " + names.join(u", ").toStdString());
        target = Enum{*value};
    };
    app.add_option_function<std::string>(name, store, help)->type_name(names.join(u'|').toStdString());
}

void addSource(CLI::App& app, SourceChoice& source)
{
    ClusterConfig& config = source.config;
    // One line, so that a label applies to the targets before it.
    const auto storeTargets = [&config](const std::vector<std::string>& words) {
        // The shell has taken the quotes from a label whose value holds spaces or commas.
        static const QRegularExpression label(uR"(^([\w.-]+)=([^"=]*[\s,;#][^"=]*)$)"_s);
        QStringList line;
        for (const std::string& word : words)
            line << QString::fromStdString(word).replace(label, uR"(\1="\2")"_s);
        config.targets = line.join(u' ').split(u'\n');
    };
    const std::array choices{
        app.add_option_function<std::vector<std::string>>("TARGET", storeTargets, "Nodes to poll")->type_name(""),
        addText(app, "--nodes", config.nodesFile, "FILE",
                "A plain list, CSV, Prometheus file_sd or an Ansible inventory"),
        addText(app, "--prometheus", config.prometheus.url, "URL",
                "A Prometheus, Thanos, Mimir or VictoriaMetrics that scrapes them"),
        addText(app, "--cluster", source.savedName, "NAME", "A saved cluster"),
        app.add_flag_callback(
            "--demo", [&source] { source.demoSize = demo::defaultSize; }, "A simulated fleet of 128 nodes"),
    };
    for (CLI::Option* choice : choices) {
        for (CLI::Option* other : choices) {
            if (choice != other)
                choice->excludes(other);
        }
    }

    PrometheusSettings& server = config.prometheus;
    for (CLI::Option* option : {
             addText(app, "--node-label", server.nodeLabel, "LABEL", "The label that names a node (instance)"),
             addText(app, "--selector", server.selector, "MATCHERS", "Only these targets, as in 'cluster=\"a\"'"),
             addText(app, "--tenant", server.tenant, "NAME", "For Mimir or Thanos"),
             addText(app, "--tenant-header", server.tenantHeader, "NAME",
                     "The header for that (X-Scope-OrgID and THANOS-TENANT)"),
         }) {
        option->group("Prometheus");
    }

    Access& access = config.access;
    for (CLI::Option* option : {
             addText(app, "--user", access.user, "NAME", "The user for basic authentication"),
             addText(app, "--password-file", access.passwordFile, "FILE", "That user's password"),
             addText(app, "--token-file", access.tokenFile, "FILE", "A bearer token"),
             addText(app, "--ca-file", access.caFile, "FILE", "Trust this authority instead of the system's"),
             addText(app, "--cert-file", access.certificateFile, "FILE", "A client certificate"),
             addText(app, "--key-file", access.keyFile, "FILE", "Its key, if that is a separate file"),
         }) {
        option->group("Access");
    }
    addSsh(app, config.ssh);
    addSeconds(app, "--timeout", config.timeout,
               "How long to wait for a reply (5; 10 for slow exporters; 30 with --ssh or --prometheus)");
    addText(app, "--thresholds", config.thresholdsFile, "FILE", "In place of the cluster's own thresholds");
    app.footer(targetHelp);
}

CLI::Option* addLength(CLI::App& app, const std::string& name, Duration& target, const std::string& help)
{
    const auto store = [&target, name](const std::string& text) {
        const auto length = parseDuration(QString::fromStdString(text));
        if (!length)
            throw CLI::ValidationError(name, "must be a length of time with its unit, such as 30m, 2h or 7d");
        target = *length;
    };
    return app.add_option_function<std::string>(name, store, help)->type_name("TIME");
}

/// For the window and `watch`.
void addRecording(CLI::App& app, ClusterConfig& config)
{
    addSeconds(app, "--interval", config.interval, "Between polls, for exporters that bear it (5)");
    app.add_option("--history-mib", config.historyMib, "The most disk that readings may take (2048)")->type_name("MIB");
    addText(app, "--alerts", config.alertsFile, "FILE", "In place of the cluster's own alert settings");
}

CLI::App& addWatch(CLI::App& parent, WatchCommand& watch)
{
    CLI::App& app = *parent.add_subcommand("watch", "Without a window: record, send alerts and print each change");
    addSource(app, watch.source);
    addRecording(app, watch.source.config);
    app.add_flag("--json", watch.asJson, "Print each change as a line of JSON");
    for (const auto type : {Receiver::Type::Webhook, Receiver::Type::Slack, Receiver::Type::Alertmanager}) {
        addRepeatable(app, "--" + nameOf(type).toStdString(), "URL",
                      "Send alerts here too. Other users can see a command line, so a secret URL belongs in --alerts",
                      [&watch, type](const QString& url) { watch.receivers.push_back({type, url}); })
            ->group("Alerts");
    }
    addText(app, "--heartbeat", watch.heartbeatUrl, "URL", "Ask for this once a minute while the cluster can be seen")
        ->group("Alerts");
    app.add_flag("--test-alerts", watch.isTest, "Only send a test to each receiver")->group("Alerts");
    return app;
}

CLI::App& addFaults(CLI::App& parent, FaultsCommand& faults, IncidentAction& action)
{
    using Type = IncidentAction::Type;
    CLI::App& app = *parent.add_subcommand("faults", "List the stored incidents, or act on them");
    addSource(app, faults.source);
    app.add_flag("--json", faults.asJson, "Print them as JSON");
    app.add_flag("--open", faults.isOpenOnly, "Leave out the resolved ones");
    std::vector<CLI::Option*> actions;
    for (const auto& [name, type, help] : {std::tuple{"--ack", Type::Acknowledge, "Acknowledge this incident"},
                                           {"--resolve", Type::Resolve, "Resolve it"},
                                           {"--reopen", Type::Reopen, "Undo either"},
                                           {"--note-on", Type::Note, "Only add the note"},
                                           {"--silence", Type::Silence, "Silence a node, or a group such as rack=r03"},
                                           {"--unsilence", Type::Unsilence, "End that silence"}}) {
        actions.push_back(addRepeatable(app, name, type >= Type::Silence ? "NODE|KEY=VALUE" : "ID", help,
                                        [&action, option = name, chosen = type](const QString& value) {
                                            action.type = chosen;
                                            if (chosen >= Type::Silence)
                                                action.scopes.push_back(Scope::parse(value));
                                            else
                                                action.incidents.push_back(value.toLongLong());
                                            if (chosen >= Type::Silence ? action.scopes.back().value.isEmpty()
                                                                              || action.scopes.back().key.isEmpty()
                                                                        : action.incidents.back() <= 0)
                                                throw CLI::ValidationError(option, chosen >= Type::Silence
                                                                                       ? "needs a node, or KEY=VALUE"
                                                                                       : "needs an incident's number");
                                        })
                              ->group("Actions"));
        for (CLI::Option* other : std::span(actions).first(actions.size() - 1))
            actions.back()->excludes(other);
    }
    CLI::Option* length = addLength(app, "--for", action.length, "How long the silence lasts")->group("Actions");
    actions[size_t(Type::Silence)]->needs(length);
    length->needs(actions[size_t(Type::Silence)]);
    actions[size_t(Type::Note)]->needs(
        addText(app, "--note", action.text, "TEXT", "A note to go with the action")->group("Actions"));
    app.final_callback([&faults, &action] {
        if (!action.incidents.empty() || !action.scopes.empty())
            faults.action = action;
        else if (!action.text.isEmpty())
            throw CLI::ValidationError("--note", "needs an action, such as --note-on ID");
    });
    return app;
}

CLI::App& addExport(CLI::App& parent, ExportCommand& command)
{
    CLI::App& app = *parent.add_subcommand("export", "Write the stored readings as CSV");
    addSource(app, command.source);
    addRepeatable(app, "--node", "NAME", "Only this node", [&command](const QString& node) {
        command.nodes << node;
        command.nodes.removeDuplicates();
    });
    addLength(app, "--since", command.since, "How far back, as in 30m, 2h or 7d (24h)");
    addText(app, "-o,--output", command.output, "FILE.csv", "In place of standard output");
    return app;
}

CLI::App& addSlurm(CLI::App& parent, SlurmCommand& slurm)
{
    CLI::App& app = *parent.add_subcommand("slurm", "Drain a node in Slurm, or resume it");
    app.add_option_function<std::string>(
           "ACTION", [&slurm](const std::string& word) { slurm.isDrain = word == "drain"; }, "drain or resume")
        ->check(CLI::IsMember({"drain", "resume"}))
        ->required();
    addNode(app, slurm.node);
    addText(app, "--reason", slurm.reason, "TEXT", "For a drain; its worst open incident unless given");
    app.add_flag("--yes", slurm.isConfirmed, "Do not ask first");
    return app;
}

CLI::App& addDiagnose(CLI::App& parent, DiagnoseCommand& command)
{
    CLI::App& app = *parent.add_subcommand(
        "diagnose", "Test devices over SSH. Exit 0 pass, 1 warning, 2 hardware fault, 3 not tested");
    DiagnosisPlan& plan = command.plan;
    addRepeatable(app, "NODE", "", "As for inspect, or a range such as 'gpu[01-16]'",
                  [&command](const QString& node) { command.nodes << node; })
        ->allow_extra_args()
        ->required();
    addDevices(app, command.indices, "By index; all unless given");
    addChoice<Level>(app, "--level", plan.level, "Quick unless given");
    addChoice<Tool>(app, "--tool", plan.tool, "The probe unless given; on Gaudi, hl_qual");
    const CLI::Option* length = addLength(app, "--for", plan.burnTime, "How long a burn lasts (10m)");
    const CLI::Option* perRack =
        app.add_option("--per-rack", plan.burningNodesPerRack, "How many nodes of a rack burn at a time (2)")
            ->check(CLI::Range(1, 1000).description(""))
            ->type_name("NODES");
    app.add_flag("--yes", command.isConfirmed, "Do not ask before a burn");
    app.add_flag("--force", plan.takesBusy, "Also devices that are in use or handed out");
    addText(app, "--report", command.report, "FILE.html", "Also write an acceptance report");
    app.add_flag("--json", command.asJson, "Print it as JSON");
    addHome(app, command.source);
    app.final_callback([&plan, length, perRack] {
        if ((*length || *perRack) && plan.level != Level::Burn)
            throw CLI::ValidationError(*length ? "--for" : "--per-rack", "goes with --level burn");
        if (plan.burnTime < 1s || plan.burnTime > 7 * 24h)
            throw CLI::ValidationError("--for", "must be from 1s to 7d");
    });
    return app;
}

void addPictureSize(CLI::App& app, QSize& size)
{
    const auto store = [&size](const std::string& text) {
        const QStringList sides = QString::fromStdString(text).split(u'x');
        size = sides.size() == 2 ? QSize(sides[0].toInt(), sides[1].toInt()) : QSize();
        if (size.width() < 800 || size.height() < 400 || std::max(size.width(), size.height()) > 8192)
            throw CLI::ValidationError("--size", "must be from 800x400 to 8192x8192");
    };
    app.add_option_function<std::string>("--size", store, "In pixels (1600x960)")->type_name("WIDTHxHEIGHT");
}

/// Leaves out the lists of options that exclude each other, which drown the help.
class HelpFormatter : public CLI::Formatter
{
public:
    std::string make_option_opts(const CLI::Option* option) const override
    {
        return option->get_type_size() > 0 && !option->get_positional() ? ' ' + option->get_type_name() : "";
    }
};

/// A word that would be taken for a host, though a subcommand was surely meant.
std::optional<QString> misspeltCommand(const CLI::App& app, const QString& word)
{
    static const QRegularExpression lettersOnly(u"^[A-Za-z]+$"_s);
    if (!word.contains(lettersOnly))
        return std::nullopt;
    for (const CLI::App* command : app.get_subcommands({})) {
        const QString name = QString::fromStdString(command->get_name());
        if (word != name && editDistance(word.toLower(), name) <= (name.size() > 5 ? 2 : 1))
            return u"There is no command %1. Did you mean %2?"_s.arg(word, name);
    }
    const QStringList reserved = u"help version"_s.split(u' ');
    if (reserved.contains(word))
        return u"There is no command %1; see --help."_s.arg(word);
    return std::nullopt;
}

/// Repeats no value that may be a secret.
QString usageError(const CLI::App& app, const CLI::ParseError& error)
{
    for (const std::string& word : app.remaining(true)) {
        if (word.starts_with('-'))
            return u"Unknown option "_s + QString::fromStdString(word).section(u'=', 0, 0);
    }
    return withoutSecrets(QString::fromUtf8(error.what()));
}

} // namespace

Command parseCommandLine(int argc, const char* const* argv)
{
    CLI::App app("Shows every GPU and Gaudi of a cluster on one screen. With no subcommand, opens the window.",
                 "rackglass");
    app.formatter(std::make_shared<HelpFormatter>());
    app.set_version_flag("--version", "rackglass " RACKGLASS_VERSION);
    app.require_subcommand(0, 1);

    CheckCommand check;
    CLI::App& checkApp =
        *app.add_subcommand("check", "Poll once. Exit 0 fine, 1 warning, 2 critical, 3 could not check");
    addSource(checkApp, check.source);
    checkApp.add_flag("--json", check.asJson, "Print every node, device and fault as JSON");

    WatchCommand watch;
    const CLI::App& watchApp = addWatch(app, watch);
    FaultsCommand faults;
    IncidentAction action;
    const CLI::App& faultsApp = addFaults(app, faults, action);
    ExportCommand exporting;
    const CLI::App& exportApp = addExport(app, exporting);

    SnapshotCommand snapshot;
    CLI::App& snapshotApp = *app.add_subcommand("snapshot", "Poll once and save the map as a picture");
    addSource(snapshotApp, snapshot.source);
    addText(snapshotApp, "-o,--output", snapshot.output, "FILE.png", "Where to save it")->required();
    addChoice<Layer>(snapshotApp, "--metric", snapshot.layer, "What the map shows");
    addText(snapshotApp, "--filter", snapshot.filter, "TEXT", "As in the window: 'rack=r03 temp>80'");
    addText(snapshotApp, "--group", snapshot.grouping, "KEY", "A label, model, name:N for a part of the name, or none");
    addChoice<ThemeChoice>(snapshotApp, "--theme", snapshot.theme, "Dark unless given");
    addPictureSize(snapshotApp, snapshot.size);

    InspectCommand inspect;
    CLI::App& inspectApp = *app.add_subcommand("inspect", "Read a node's devices, software and kernel log over SSH");
    addNode(inspectApp, inspect.node);
    inspectApp.add_flag("--json", inspect.asJson, "Print it as JSON");

    DiagnoseCommand diagnose;
    const CLI::App& diagnoseApp = addDiagnose(app, diagnose);
    LaunchCommand launch;
    const CLI::App& launchApp = addLaunch(app, launch);
    ServersCommand servers;
    const CLI::App& serversApp = addServers(app, servers);
    JobsCommand jobs;
    const CLI::App& jobsApp = addJobs(app, jobs);
    SlurmCommand slurm;
    const CLI::App& slurmApp = addSlurm(app, slurm);

    RunsCommand runs;
    CLI::App& runsApp = *app.add_subcommand("runs", "List the actions that have changed a node");
    addSource(runsApp, runs.source);
    runsApp.add_flag("--json", runs.asJson, "Print them as JSON");

    DemoCommand demo;
    CLI::App& demoApp = *app.add_subcommand("demo", "Serve a simulated fleet on loopback, and print its targets");
    demoApp.add_option("--size", demo.size, "From 1 to 12500 (128)")
        ->check(CLI::Range(1, demo::maxSize).description(""))
        ->type_name("NODES");
    demoApp.add_flag("--labels", demo.withLabels, "Print a name and a rack after each target");
    demoApp.add_flag("--plain", demo.isPlain, "Only healthy dcgm-exporters with 200 series each, for benchmarks");

    // Last, because subcommands inherit the footer.
    WindowCommand window;
    addSource(app, window.source);
    addRecording(app, window.source.config);
    addChoice<ThemeChoice>(app, "--theme", window.theme, "For this run");

    if (const auto hint = argc > 1 ? misspeltCommand(app, QString::fromUtf8(argv[1])) : std::nullopt)
        return Exit{fail(*hint + u" For a host of that name, add its port."_s)};
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& done) {
        return Exit{app.exit(done)};
    } catch (const CLI::ParseError& error) {
        return Exit{fail(usageError(app, error) + u" (see --help)"_s)};
    }

    if (app.get_subcommands().empty())
        return window;
    if (!app.parse_order().empty())
        return Exit{fail(u"The subcommand goes first, before any target or option"_s)};
    if (checkApp)
        return check;
    if (watchApp)
        return watch;
    if (faultsApp)
        return faults;
    if (exportApp)
        return exporting;
    if (inspectApp)
        return inspect;
    if (diagnoseApp)
        return diagnose;
    if (launchApp)
        return launch;
    if (serversApp)
        return servers;
    if (jobsApp)
        return jobs;
    if (slurmApp)
        return slurm;
    if (runsApp)
        return runs;
    return snapshotApp ? Command(snapshot) : Command(demo);
}

} // namespace rackglass::cli
