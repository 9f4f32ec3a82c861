#include "models/launch/job_listing.h"

#include "models/core/text.h"

namespace rackglass {

namespace {

/// The status by which a step says that only a reboot will get it further.
constexpr int wantsReboot = 194;

/// From a line of the keeper's: "2 began 1799000000".
void noteProgress(Job& job, const QStringList& words, Duration now)
{
    const size_t place = words.value(0).toUInt() - 1;
    if (place >= job.steps.size())
        return;
    using enum Job::Step::State;
    Job::Step& step = job.steps[place];
    // It lasts until now, unless a later line says when it ended.
    const Duration since = now - std::chrono::seconds(words.value(2).toLongLong());
    step.state = words.value(1) == u"began" ? Running : words.value(1) == u"done" ? Done : Stopped;
    step.length = std::max<Duration>(step.state == Running ? since : step.length - since, 0s);
}

Job::State stateOf(const QString& status, bool isKept, bool isStopping)
{
    using enum Job::State;
    if (status.isEmpty())
        return !isKept ? Interrupted : isStopping ? Cancelling : Running;
    return status == u"0"                  ? Succeeded
           : status == u"cancelled"        ? Cancelled
           : status.toInt() == wantsReboot ? NeedsReboot
                                           : Failed;
}

std::optional<ListedJob> attemptIn(const QString& text, const std::vector<JobListing::Running>& running)
{
    const QStringList lines = text.split(u'\n');
    QHash<QString, QString> fields;
    for (const QString& line : lines)
        fields.insert(line.section(u' ', 0, 0), line.section(u' ', 1));
    auto job = Job::decode(QByteArray::fromBase64(fields[u"record"_s].toLatin1()).toStdString());
    if (!job)
        return std::nullopt;

    for (const QString& line : lines) {
        if (line.startsWith(u"step "))
            noteProgress(*job, line.split(u' ').mid(1), std::chrono::seconds(fields[u"now"_s].toLongLong()));
    }
    const QString status = fields[u"status"_s];
    job->state = stateOf(status, std::ranges::contains(running, job->attempt, &JobListing::Running::attempt),
                         fields.contains(u"stopping"_s));
    if (job->state == Job::State::Succeeded)
        job->result = printable(fields[u"result"_s].section(u' ', 1), 2000);
    for (Job::Step& step : job->steps) {
        if (job->hasEnded() && step.state == Job::Step::State::Running)
            step = {step.title, step.key, Job::Step::State::Stopped};
    }
    return ListedJob{*job, job->state == Job::State::Failed ? std::optional(status.toInt()) : std::nullopt,
                     QByteArray::fromBase64(fields[u"log"_s].toLatin1()), fields[u"from"_s].toLongLong()};
}

/// What the last step that began has printed.
QStringList linesOfLastStep(const ServerLog& log)
{
    static const QRegularExpression heading(uR"(== Step \d+ of \d+: .*)"_s);
    return log.lines().mid(log.lines().lastIndexOf(heading) + 1) << log.openLine();
}

} // namespace

Job ListedJob::explainedBy(const ServerLog& whole, const Recipe& recipe) const
{
    Job told = job;
    if (job.state == Job::State::Failed) {
        const Ending ending = endingIn(linesOfLastStep(whole), recipe, status);
        told.result = ending.cause + (ending.isKnown || ending.line.isEmpty() ? QString() : u": "_s + ending.line);
        told.advice = ending.isKnown ? ending.advice : QString();
        // What has matched may be something that it got over.
        if (const QString last = whole.lastLine().simplified(); ending.isKnown && ending.line != last)
            told.advice += (told.advice.isEmpty() ? u"Its last line: "_s : u". Its last line: "_s) + last;

    } else if (job.state == Job::State::NeedsReboot) {
        told.result = u"It cannot go on until the node has been rebooted"_s;
        told.advice = (linesOfLastStep(whole)
                           .filter(QRegularExpression(u"^Before that: "_s))
                           .join(u". ")
                           .prepend(u"Reboot it when that suits, then resume the job. "_s))
                          .trimmed();
    } else if (job.state == Job::State::Interrupted) {
        told.result = u"It ended without a word. The node may have restarted, or ended it with the login"_s;
    }
    return told;
}

RemoteCommand JobListing::command(const Wish& wish)
{
    static const QString script = remoteScript(u"server_common"_s) + remoteScript(u"jobs"_s);
    return {.script = script,
            .parameters = {{u"attempt"_s, wish.attempt},
                           {u"offset"_s, QString::number(wish.offset)},
                           {u"most"_s, QString::number(wish.logBytes)}}};
}

Result<JobListing> JobListing::of(const RemoteOutcome& outcome)
{
    if (outcome.failure || outcome.sections(u"jobs-end"_s).isEmpty())
        return failure(outcome.failure ? outcome.failure->message : u"listing its jobs broke off"_s);
    JobListing listing;
    for (const QString& line : outcome.lines(u"job-keepers"_s)) {
        const QStringList words = printable(line).split(u' ');
        listing.running.push_back({words.value(0), words.value(1), words.value(2)});
    }
    for (const QString& text : outcome.sections(u"attempt"_s)) {
        if (auto listed = attemptIn(text, listing.running))
            listing.attempts.push_back(std::move(*listed));
    }
    return listing;
}

const Job* JobListing::latestAttemptAt(const QString& id) const
{
    const Job* latest = nullptr;
    for (const ListedJob& each : attempts)
        latest = each.job.id == id ? &each.job : latest;
    return latest;
}

} // namespace rackglass
