#include "tests/support/bare_node.h"

#include "tests/support/fixtures.h"
#include "tests/support/scenario.h"

#include <QStandardPaths>

#include <csignal>

namespace rackglass::test {

BareNode::BareNode(const QString& name)
    : ServingNode(name)
{
    QDir().mkpath(path(u"base"_s));
    for (const QString& tool :
         u"awk base64 bash cat chmod cksum cp cut date df dirname du echo env find flock grep head install ln ls mkdir "
         u"mkfifo "
         u"mktemp mv pgrep python3 readlink rm sed seq sh sleep sort split sync tail tee timeout touch tr wc xargs"_s
             .split(u' '))
        QFile::link(QStandardPaths::findExecutable(tool, {u"/usr/bin"_s, u"/bin"_s}), path(u"base/"_s + tool));
    for (const QString& tool : {u"nvidia-smi"_s, u"docker"_s, u"podman"_s, u"scontrol"_s})
        remove(u"bin/"_s + tool);
    for (const QString& tool : u"setsid id sudo apt-get dpkg dpkg-query gpg modinfo modprobe usermod systemctl curl "
                               u"habanalabs-installer git pip numactl "
                               u"prepare_data launch_bert"_s.split(u' '))
        link(tool);
    write(u"config/os-release"_s, "PRETTY_NAME=\"Ubuntu 24.04.3 "
                                  "LTS\"\nVERSION_ID=\"24.04\"\nVERSION_CODENAME=noble\nID=ubuntu\nID_LIKE=debian\n");
    write(u"config/apt/sources.list.d/ubuntu.sources"_s, {});
    write(u"daemon.json"_s, "{}");
    write(u"packages"_s, {});
    write(u"table"_s, {});
    write(u"password"_s, sudoPassword);
    write(u"metrics"_s, healthyDcgm(4));
    setCards(4, "10DE:2330");
}

BareNode::~BareNode()
{
    killJobs();
}

void BareNode::link(const QString& tool, const QString& place) const
{
    QFile::link(QString::fromUtf8(RACKGLASS_TEST_TOOLS "/ubuntu"), path(place + u'/' + tool));
}

void BareNode::setCards(int count, const QByteArray& id) const
{
    QDir(path(u"pci"_s)).removeRecursively();
    for (int i = 0; i < count; ++i)
        write(u"pci/%1/uevent"_s.arg(i), "PCI_CLASS=" + QByteArray(id.startsWith("10DE") ? "30200" : "120000")
                                             + "\nPCI_ID=" + id + "\nMODALIAS=pci\n");
    write(u"seen"_s, QByteArray::number(count));
}

void BareNode::addGaudi(const QByteArray& software) const
{
    setCards(8, "1DA3:1020");
    installGaudi(software);
    remove(u"bin/hl-smi"_s);
    writeScript(u"hl-smi"_s, R"(case $* in
'-Q driver_version -f csv,noheader') tail -n +2 "$NODE/hl-smi.-Q" | awk -F', ' '{ print $6 }' ;;
-Q*) cat "$NODE/hl-smi.-Q" ;;
*) cat "$NODE/hl-smi" ;;
esac)");
    write(u"metrics"_s, gaudiReply());
}

void BareNode::addDocker(const QByteArray& runtime) const
{
    QFile::link(QString::fromUtf8(RACKGLASS_TEST_TOOLS "/../stand_ins/docker.py"), path(u"bin/docker"_s));
    if (runtime.isEmpty())
        return;
    write(u"daemon.json"_s, R"({"runtimes": {")" + runtime + R"(": {}}})");
    link(QString::fromUtf8(runtime + "-container-runtime"));
}

void BareNode::addTorch(const QByteArray& vendor) const
{
    link(u"python3"_s, u"venv/bin"_s);
    write(u"torch"_s, vendor);
}

QString BareNode::takeCalls() const
{
    const QString calls = QString::fromUtf8(read(u"calls"_s));
    remove(u"calls"_s);
    return calls;
}

bool BareNode::reaches(const QByteArray& call) const
{
    return soon([&] { return read(u"calls"_s).contains(call); }, 60s);
}

void BareNode::killJobs() const
{
    const QByteArray own = "NODE="_ba + QDir(path({})).path().toUtf8() + '\0';
    for (const QString& pid : QDir(u"/proc"_s).entryList({u"[0-9]*"_s}, QDir::Dirs)) {
        const auto contentOf = [&pid](const QString& name) {
            QFile file(u"/proc/%1/%2"_s.arg(pid, name));
            return file.open(QIODevice::ReadOnly) ? file.readAll() : QByteArray();
        };
        if (contentOf(u"cmdline"_s).contains("\0rackglass-job\0"_ba) && contentOf(u"environ"_s).contains(own))
            kill(-pid.toInt(), SIGKILL);
    }
}

JobDriver::JobDriver(const QString& names)
    : nodes(NamedNodes::find({names}, {}, {.ssh = TestSshd::settings()}).value())
    , sites(nodes.sites(false, false))
{
}

std::unique_ptr<JobBatch> JobDriver::check(const QString& recipe, const Values& values) const
{
    const auto request = catalog.request(recipe, values);
    if (!request)
        qFatal("%s", qPrintable(request.error()));
    auto batch = std::make_unique<JobBatch>(sites, *request);
    soon([&batch] { return !batch->isBusy(); }, 60s);
    return batch;
}

std::unique_ptr<JobWatch> JobDriver::start(const QString& recipe, const Values& values) const
{
    const auto batch = check(recipe, values);
    batch->start(false, QString::fromUtf8(BareNode::sudoPassword));
    soon([&batch] { return !batch->isBusy(); }, 60s);
    const JobBatch::Entry& entry = batch->entries().front();
    if (entry.stage == JobBatch::Entry::Stage::Started)
        return std::make_unique<JobWatch>(entry.site, batch->request().recipe, entry.plan.job, true);
    qWarning() << "Not started:" << entry.plan.refusal(false) << entry.problem;
    return nullptr;
}

QString JobDriver::outcomeOf(const JobWatch* watch)
{
    if (!watch || !soon([watch] { return watch->isFinished(); }, 3min))
        return u"no end"_s;
    QString letters;
    for (const Job::Step& step : watch->job().steps)
        letters += nameOf(step.state).front().toUpper();
    return u"%1 %2: %3"_s.arg(nameOf(watch->job().state), letters, watch->job().result);
}

} // namespace rackglass::test
