#include "models/store/run_store.h"

#include "models/core/files.h"
#include "models/core/text.h"
#include "models/store/database.h"

#include <QFile>

namespace rackglass {
namespace {

constexpr Database::Schema runSchema{
    .application = 0x52474c55,
    .version = 1,
    .sql = "CREATE TABLE runs(id INTEGER PRIMARY KEY, time INTEGER NOT NULL, user TEXT NOT NULL, node TEXT NOT NULL,"
           " login TEXT NOT NULL, title TEXT NOT NULL, commands TEXT NOT NULL, outcome TEXT NOT NULL,"
           " output TEXT NOT NULL)",
};

/// The table of jobs is added with the first, so that the file stays one that every version can open.
bool hasJobs(Database& database)
{
    return database.integer("SELECT count(*) FROM sqlite_schema WHERE name = 'jobs'") > 0;
}

void saveJob(Database& database, qint64 run, const Job& job)
{
    database.run(
        "CREATE TABLE IF NOT EXISTS jobs(run INTEGER PRIMARY KEY, attempt TEXT NOT NULL UNIQUE, record TEXT NOT NULL)");
    database.run("REPLACE INTO jobs VALUES (?, ?, ?)", run, job.attempt, job.encode());
}

Run::Outcome outcomeOf(const Job& job)
{
    using enum Job::State;
    return job.state == Succeeded   ? Run::Outcome::Succeeded
           : job.state == Cancelled ? Run::Outcome::Cancelled
           : job.state == Lost      ? Run::Outcome::Unknown
                                    : Run::Outcome::Failed;
}

Result<std::vector<Run>> runsIn(const QString& folder, bool areUnfinishedJobs)
{
    std::vector<Run> runs;
    const auto read = [&] {
        const auto database = Database::open(folder + u"/runs.db"_s, runSchema, Database::Access::Read);
        if (!database || (areUnfinishedJobs && !hasJobs(*database)))
            return;
        const char* sql =
            areUnfinishedJobs    ? "SELECT runs.*, record FROM runs JOIN jobs ON run = id WHERE outcome = 'started'"
            : hasJobs(*database) ? "SELECT runs.*, record FROM runs LEFT JOIN jobs ON run = id ORDER BY id DESC"
                                 : "SELECT *, NULL FROM runs ORDER BY id DESC";
        for (auto row = database->query(sql); row.next();) {
            const auto text = [&row](int column) { return QString::fromUtf8(QByteArrayView(row.bytes(column))); };
            runs.push_back({row.integer(0), Time(Duration(row.integer(1))), text(2), text(3), text(4), text(5), text(6),
                            fromName<Run::Outcome>(text(7)).value_or(Run::Outcome::Unknown), text(8),
                            row.isNull(9) ? std::nullopt : Job::decode(row.bytes(9))});
        }
        std::erase_if(runs, [&](const Run& each) { return areUnfinishedJobs && !each.job; });
    };
    return attempt(read).transform([&runs] { return std::move(runs); });
}

} // namespace

Result<Run> saveRun(const QString& folder, Run run)
{
    if (folder.isEmpty())
        return failure(u"This cluster has no store"_s);
    makePrivateFolder(folder);
    const auto save = [&] {
        const auto database = Database::open(folder + u"/runs.db"_s, runSchema, Database::Access::Write);
        database->run("PRAGMA synchronous = FULL");
        Database::Transaction transaction(*database);
        database->run("REPLACE INTO runs VALUES (nullif(?, 0), ?, ?, ?, ?, ?, ?, ?, ?)", run.id,
                      qint64(run.time.time_since_epoch().count()), run.user, run.node, run.login, run.title,
                      run.commands, nameOf(run.outcome), run.output);
        run.id = *database->integer("SELECT last_insert_rowid()");
        if (run.job)
            saveJob(*database, run.id, *run.job);
        transaction.commit();
    };
    return attempt(save).transform([&run] { return run; });
}

Result<> saveJobsEnd(const QString& folder, const Job& job, const QStringList& log)
{
    constexpr qsizetype mostLines = 200;
    const QString output = log.last(std::min(log.size(), mostLines)).join(u'\n').trimmed();
    const QString path = folder + u"/runs.db"_s;
    return attempt([&] {
        const auto database = QFile::exists(path) ? Database::open(path, runSchema, Database::Access::Write) : nullptr;
        if (!database || !hasJobs(*database))
            return;
        Database::Transaction transaction(*database);
        if (const auto run = database->integer(
                "SELECT run FROM jobs JOIN runs ON run = id WHERE attempt = ? AND outcome IN ('started', 'unknown')",
                job.attempt)) {
            database->run("UPDATE runs SET outcome = ?, output = ? WHERE id = ?", nameOf(outcomeOf(job)), output, *run);
            saveJob(*database, *run, job);
        }
        transaction.commit();
    });
}

Result<std::vector<Run>> storedRuns(const QString& folder)
{
    return runsIn(folder, false);
}

Result<std::vector<Run>> unfinishedJobs(const QString& folder)
{
    return runsIn(folder, true);
}

} // namespace rackglass
