#include "models/reports/run_report.h"

#include "models/core/format.h"
#include "models/core/json.h"
#include "models/core/text.h"
#include "models/fleet/job_json.h"

namespace rackglass {

QString runInWords(const Run& run)
{
    const QString heading = format::dotted({u"%1 %2"_s.arg(run.title, run.node), nameOf(run.outcome),
                                            format::localTime(run.time, u"yyyy-MM-dd HH:mm:ss"), u"by "_s + run.user,
                                            u"ssh "_s + run.login});
    // A job's commands and log fill pages.
    if (run.job)
        return u"%1\n%2"_s.arg(heading, format::dotted({run.job->result, run.job->advice})).trimmed();
    return u"%1\n$ %2\n%3"_s.arg(heading, run.commands, run.output).trimmed();
}

QString gistOf(const Run& run)
{
    return run.commands.contains(u'\n') || run.commands.contains(u'$') ? QString() : run.commands;
}

std::string runsAsText(const std::vector<Run>& runs)
{
    QString text = format::count(std::ssize(runs), u"run") + u'\n';
    for (const Run& run : runs)
        text +=
            u"\n%1 %2\n"_s.arg(QString::number(run.id).leftJustified(5), runInWords(run).replace(u'\n', u"\n      "_s));
    return text.toStdString();
}

std::string runsAsJson(const std::vector<Run>& runs)
{
    Json list = Json::array();
    for (const Run& run : runs) {
        list.push_back({{"id", std::to_string(run.id)},
                        {"time", format::iso(run.time)},
                        {"user", run.user},
                        {"node", run.node},
                        {"login", run.login},
                        {"title", run.title},
                        {"commands", run.commands},
                        {"outcome", run.outcome},
                        {"output", run.output},
                        {"job", run.job ? jobAsJson(*run.job) : Json()}});
    }
    return Json{{"runs", std::move(list)}}.dump(1) + '\n';
}

} // namespace rackglass
