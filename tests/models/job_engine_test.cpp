#include "models/cluster/job_census.h"
#include "models/launch/launch_plan.h"
#include "models/launch/preflight.h"
#include "models/store/run_store.h"
#include "tests/support/bare_node.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"

#include <QDirIterator>

namespace rackglass::test {

/// What holds for any job.
class JobEngineTest : public QObject
{
    Q_OBJECT

    void define(const QByteArray& steps, const QByteArray& more = {})
    {
        writeConfigFile(u"recipes/own.json"_s, "{" + more + R"("job": {"steps": [)" + steps + "]}}");
        m_driver.emplace();
    }
    /// Each calls the stand-in with its own word.
    void defineThree(const QByteArray& user = "account")
    {
        define(QByteArray(R"({"title": "One", "run": "pip one", "as": "USER"},)"
                          R"({"title": "Two", "run": "pip two; echo Result: fine", "as": "USER"},)"
                          R"({"title": "Three", "run": "pip three"})")
                   .replace("USER", user));
    }
    std::vector<Run> runs() const { return storedRuns(m_driver->sites.front().store).value(); }
    static void cancel(JobWatch& watch)
    {
        std::optional<Result<>> taken;
        watch.cancel([&taken](const Result<>& result) { taken = result; });
        QVERIFY(soon([&taken] { return taken.has_value(); }) && *taken);
    }

    std::optional<BareNode> m_node;
    std::optional<JobDriver> m_driver;

private Q_SLOTS:
    void init() { m_node.emplace(); }

    void cleanup()
    {
        m_driver.reset();
        m_node.reset();
        clearConfigFolder();
    }

    void resumesAfterTheLastFinishedStepAndRunsAllAgainAfterASuccess()
    {
        defineThree();
        m_node->write("fail", "two");
        m_node->write("complaint", "E: No space left on device\n");
        QCOMPARE(m_driver->run("own"), "failed DSW: The disk is full");
        QCOMPARE(m_node->takeCalls(), "pip one\npip two\n");
        m_node->write("complaint", "odd error\n");
        QCOMPARE(m_driver->run("own"), "failed KSW: It exited with status 100: odd error");
        m_node->remove("fail");
        QVERIFY(!m_driver->plan("own").commands.contains("pip one"));
        QCOMPARE(m_driver->run("own"), "succeeded KDD: fine");
        QCOMPARE(m_node->takeCalls(), "pip two\npip two\npip three\n");
        QCOMPARE(m_driver->run("own"), "succeeded DDD: fine");

        const std::vector stored = runs();
        QCOMPARE(stored.size(), 4U);
        QCOMPARE(stored[0].outcome, Run::Outcome::Succeeded);
        QCOMPARE(stored[3].outcome, Run::Outcome::Failed);
        QCOMPARE(stored[3].job->result, "The disk is full");
        VERIFY_CONTAINS(stored[3].output, "No space left");
        VERIFY_CONTAINS(stored[3].commands, "# Step 3 of 3: Three\npip three");
    }

    void keepsNoStepThatHasChangedOrFollowsOne()
    {
        const QByteArray rest = R"({"title": "Two", "run": "pip two"}, {"title": "Three", "run": "false"})";
        define(R"({"title": "Look", "run": "pip look", "always": true}, {"title": "One", "run": "pip one"},)" + rest);
        QCOMPARE(m_driver->run("own").left(11), "failed DDDS");
        QCOMPARE(m_driver->run("own").left(11), "failed DKKS");
        const auto batch = m_driver->check("own");
        LaunchRequest request = batch->request();
        request.startsOver = true;
        batch->setRequest(request);
        QCOMPARE(batch->entries().front().plan.steps.size(), 4U);
        define(R"({"title": "Look", "run": "pip look", "always": true}, {"title": "One", "run": "pip other"},)" + rest);
        QCOMPARE(m_driver->run("own").left(11), "failed DDDS");
    }

    void stepsThatAreAlikeAreNotOne()
    {
        define(R"({"title": "Make", "run": "mkdir $home/once"}, {"title": "Make", "run": "mkdir $home/once"})");
        QCOMPARE(m_driver->run("own").left(9), "failed DS");
        QCOMPARE(m_driver->run("own").left(9), "failed KS");
    }

    void keepsTheLogAndTheResultWhateverAStepDoes()
    {
        writeConfigFile(u"recipes/steps/noisy.sh"_s,
                        "echo Result: $((watts * 1000)); echo warning >/dev/stderr; seq 100000");
        define(R"({"title": "One", "script": "noisy"})", R"("parameters": [{"name": "watts", "default": 3}],)");
        QCOMPARE(m_driver->run("own"), "succeeded D: 3000");
        QVERIFY(runs().front().output.endsWith("\n100000"));
    }

    void outlivesTheConnectionAndTheProgram()
    {
        defineThree("root");
        m_node->write("hold", "two");
        auto watch = m_driver->start("own");
        QVERIFY(soon([&] { return watch->job().steps[1].state == Job::Step::State::Running; }));
        m_node->stop();
        QVERIFY(soon([&] { return !watch->problem().isEmpty(); }));
        QCOMPARE(watch->job().state, Job::State::Running);
        watch.reset();
        m_node->remove("hold");
        QVERIFY(m_node->reaches("pip three"));
        QCOMPARE(runs().front().outcome, Run::Outcome::Started);

        m_node->start();
        const Run run = unfinishedJobs(m_driver->sites.front().store).value().front();
        const JobWatch again(m_driver->sites.front(), m_driver->catalog.recipeOf("own"), *run.job, true);
        QCOMPARE(JobDriver::outcomeOf(&again), "succeeded DDD: fine");
        QCOMPARE(runs().front().outcome, Run::Outcome::Succeeded);
        QCOMPARE(m_node->takeCalls(), "root: pip one\nroot: pip two\npip three\n");
    }

    void aPowerCutIsNoSuccessAndIsResumed()
    {
        defineThree();
        m_node->write("hold", "two");
        const auto watch = m_driver->start("own");
        QVERIFY(m_node->reaches("pip two"));
        m_node->killJobs();
        QCOMPARE(JobDriver::outcomeOf(watch.get()).left(15), "interrupted DSW");
        m_node->remove("hold");
        QCOMPARE(m_driver->run("own"), "succeeded KDD: fine");
    }

    void twoStartsAtOnceMakeOneJobAndAnotherJobWaits()
    {
        defineThree();
        m_node->write("hold", "two");
        const std::array batches{m_driver->check("own"), m_driver->check("own")};
        for (const auto& batch : batches)
            batch->start(false, {});
        QVERIFY(soon([&] { return std::ranges::none_of(batches, &JobBatch::isBusy); }));
        QCOMPARE(batches[0]->entries().front().plan.job.attempt, batches[1]->entries().front().plan.job.attempt);
        QVERIFY(m_node->reaches("pip two"));
        QCOMPARE(m_node->takeCalls(), "pip one\npip two\n");
        m_node->addTorch("cpu");
        VERIFY_CONTAINS(m_driver->check("smoke-test", {{"device", "cpu"}})->entries().front().plan.refusal(false),
                        " is running");

        const LaunchRequest server = m_driver->catalog.request("vllm", {{"model", "/models/m"}}).value();
        std::optional<LaunchPlan> plan;
        QObject context;
        gatherFacts(m_driver->sites.front(), server, {}, &context,
                    [&](const LaunchFacts& facts) { plan = LaunchPlan::of(server, facts); });
        QVERIFY(soon([&plan] { return plan.has_value(); }));
        QVERIFY(std::ranges::contains(plan->checks, u"Job"_s, &LaunchCheck::subject));
    }

    void cancellingEndsAStepWithAllThatItStarted()
    {
        define(
            R"({"title": "One", "run": "trap : TERM; timeout 99 sleep 31337 & pip one || true"}, {"title": "Two", "run": "pip two"})");
        m_node->write("hold", "one");
        const auto watch = m_driver->start("own");
        QVERIFY(m_node->reaches("pip one"));
        cancel(*watch);
        QCOMPARE(JobDriver::outcomeOf(watch.get()), "cancelled SW: ");
        QVERIFY(soon([] { return processesWith("sleep 31337").isEmpty(); }));
        QCOMPARE(runs().back().outcome, Run::Outcome::Cancelled);
    }

    void cancellingLetsAStepOfRootFinish()
    {
        defineThree("root");
        m_node->write("hold", "two");
        const auto watch = m_driver->start("own");
        QVERIFY(m_node->reaches("pip two"));
        cancel(*watch);
        QVERIFY(soon([&] { return watch->job().state == Job::State::Cancelling; }));
        m_node->remove("hold");
        QCOMPARE(JobDriver::outcomeOf(watch.get()), "cancelled DDW: ");
        QCOMPARE(m_driver->run("own").left(13), "succeeded KKD");
    }

    void thePasswordIsNowhereAndReachesNoStep()
    {
        define(R"({"title": "One", "run": "cat; env; pip one", "as": "root"})");
        m_node->write("hold", "one");
        const auto watch = m_driver->start("own");
        QVERIFY(m_node->reaches("root: pip one"));
        m_node->remove("password");
        QCOMPARE(processesWith("r00t"), QStringList());
        m_node->remove("hold");
        QCOMPARE(JobDriver::outcomeOf(watch.get()), "succeeded D: ");
        for (const QString& folder : {m_node->path({}), m_driver->sites.front().store}) {
            for (QDirIterator files(folder, QDir::Files | QDir::Hidden | QDir::NoSymLinks,
                                    QDirIterator::Subdirectories);
                 files.hasNext();) {
                QFile file(files.next());
                QVERIFY2(file.open(QIODevice::ReadOnly) && !file.readAll().contains("r00t"),
                         qPrintable(file.fileName()));
            }
        }
        QVERIFY(!m_driver->plan("own").needsPassword);
        m_node->remove("bin/sudo");
        VERIFY_CONTAINS(m_driver->plan("own").obstacle, "the node has no sudo");
    }

    void aWrongPasswordIsTriedOnOneNodeOnly()
    {
        const BareNode second(u"other"_s);
        defineThree("root");
        m_driver.emplace("node,other");
        const auto batch = m_driver->check("own");
        QCOMPARE(batch->groups().size(), 1U);
        batch->start(false, "typo");
        QVERIFY(soon([&] { return !batch->isBusy(); }));
        QCOMPARE(m_node->read("refusals") + second.read("refusals"), "wrong\n");
        VERIFY_CONTAINS(batch->entries()[0].problem, "incorrect password");
        QCOMPARE(runs().front().outcome, Run::Outcome::Failed);
        QCOMPARE(m_node->takeCalls() + second.takeCalls(), "");

        batch->start(false, BareNode::sudoPassword);
        QVERIFY(m_node->reaches("pip three") && second.reaches("pip three"));
        QVERIFY(soon([&] { return batch->count(JobBatch::Entry::Stage::Started) == 2; }));
    }

    void aCensusConcludesWhatNobodySawEnd()
    {
        defineThree();
        m_driver->start("own").reset();
        QObject context;
        QVERIFY(soon([&] {
            std::optional<JobCensus> census;
            JobCensus::take(m_driver->sites, std::make_shared<Catalog>(m_driver->catalog), &context,
                            [&census](const JobCensus& taken) { census = taken; });
            return soon([&census] { return census.has_value(); }) && census->jobs.at(0).job.result == "fine";
        }));
        QCOMPARE(runs().front().outcome, Run::Outcome::Succeeded);
    }

    void valuesStayText()
    {
        writeConfigFile(u"recipes/steps/say.sh"_s, "pip \"$word\" \"$place\"\r\necho Result: said\r\n");
        define("{\"title\": \"$(pip title)\", \"script\": \"say\"}",
               R"("parameters": [{"name": "word"}, {"name": "place", "type": "path"}],)");
        QCOMPARE(m_driver->run("own", {{"word", "$(pip a) `pip b` '; pip c"}, {"place", "~/a b"}}),
                 "succeeded D: said");
        QCOMPARE(m_node->takeCalls(), "pip $(pip a) `pip b` '; pip c " + m_node->path("a b") + '\n');
    }

    void doesNotStartWhatWasNotShown()
    {
        m_node->addDriver();
        const auto batch = m_driver.emplace().check("containers");
        m_node->addDocker({});
        QVERIFY(soon([&] { return systemClock().now() - batch->entries().front().facts.time > 2s; }));
        batch->start(true, BareNode::sudoPassword);
        QVERIFY(soon([&] { return !batch->isBusy(); }));
        VERIFY_CONTAINS(batch->entries().front().problem, "has changed since");
        QVERIFY(runs().empty());
    }

    void aReadOnlyClusterRunsNone()
    {
        defineThree();
        SshSettings settings = TestSshd::settings();
        settings.isReadOnly = true;
        const LaunchDriver readOnly(u"node"_s, settings);
        m_driver->sites = {readOnly.site};
        VERIFY_CONTAINS(m_driver->check("own")->entries().front().plan.refusal(true), "read-only");
    }

    void namesTheFieldOfAMistake_data()
    {
        QTest::addColumn<QByteArray>("recipe");
        QTest::addColumn<QString>("error");
        const auto row = [](const char* recipe, const char* error) {
            QTest::newRow(error) << QByteArray(recipe) << QString::fromUtf8(error);
        };
        row(R"({"job": {}})", "job: steps: is needed");
        row(R"({"job": {"steps": [{"title": "a"}]}})", "steps[0]: needs either run or script");
        row(R"({"job": {"steps": [{"title": "a", "script": "none"}]}})", "steps/none.sh");
        row(R"({"job": {"steps": [{"title": "a", "run": "b", "as": "admin"}]}})",
            "is not one of account, docker, root");
        row(R"({"job": {"steps": [{"title": "a", "run": "b", "when": "typo"}]}})", "there is no variable typo");
        row(R"({"job": {"values": {"a;b": 1}}})", "a;b: a variable's name");
        row(R"({"extends": "dcgm", "program": "a"})", "program: is for servers");
        row(R"({"extends": "dcgm", "checks": ["memory"]})", "memory is for servers");
        row(R"({"extends": "vllm", "job": {}})", "a job can extend only a job");
    }
    void namesTheFieldOfAMistake()
    {
        QFETCH(QByteArray, recipe);
        QFETCH(QString, error);
        writeConfigFile(u"recipes/own.json"_s, recipe);
        const auto request = Catalog::load().request("own");
        QVERIFY(!request);
        VERIFY_CONTAINS(request.error(), error);
    }

    /// This is the stored form, byte for byte. It must always be read.
    void readsTheJobThatVersion1Stored()
    {
        const std::string record =
            R"({"id":"a-1","attempt":"5-x","recipe":"a","title":"A","values":[["k","v"]],"devices":[1],"owner":"o",)"
            R"("started":5,"state":"needs_reboot","steps":[{"title":"t","key":"k","state":"kept","ms":7}],"result":"r","advice":"d"})";
        QCOMPARE(Job::decode(record).value().encode(), record);
        QCOMPARE(Job::decode(record)->state, Job::State::NeedsReboot);
    }
};

const Suite jobEngineSuite = Suite::of<JobEngineTest>();

} // namespace rackglass::test

#include "job_engine_test.moc"
