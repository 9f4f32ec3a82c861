#include "models/cluster/cluster.h"
#include "models/inventory/node_file.h"
#include "tests/support/fixtures.h"
#include "tests/support/scenario.h"
#include "tests/support/suite.h"
#include "tests/support/test_server.h"

namespace rackglass::test {

namespace {

/// Each node with its addresses, login and labels; then each bad target. Or else why it was refused.
QString fleetIn(const QByteArray& content, const QString& name)
{
    const auto inventory = readInventory({.nodesFile = scratchFile(name, content)});
    if (!inventory)
        return inventory.error().section(name, 1);
    QStringList parts;
    for (const InventoryEntry& entry : inventory->entries) {
        QStringList words = QStringList(entry.name) + entry.bareHosts;
        for (const QUrl& url : entry.urls)
            words << url.toString();
        words << (entry.ssh.user.isEmpty() ? QString() : entry.ssh.user + '@')
              << (entry.ssh.port.isEmpty() ? QString() : ':' + entry.ssh.port);
        for (const auto [key, value] : entry.labels.asKeyValueRange())
            words << key + '=' + value;
        words.removeAll({});
        words.removeDuplicates();
        parts << words.join(' ');
    }
    for (const BadTarget& bad : inventory->badTargets)
        parts << "bad " + bad.text + bad.error.section(name, 1);
    return parts.join("; ");
}

} // namespace

class NodeFileTest : public QObject
{
    Q_OBJECT

    static void row(const char* name, const QByteArray& content, const QString& expected)
    {
        QTest::newRow(name) << content << expected;
    }

private Q_SLOTS:
    void cleanup() { clearConfigFolder(); }

    void oneLoginIsOneNode()
    {
        const auto file =
            scratchFile(u"logins.txt"_s,
                        "h name=a\nH:22 name=b\npod@h:2201 name=c\nother name=d ssh=h\nh name=a\npod2@h:2201 name=e\n");
        const Inventory inventory = readInventory({.nodesFile = file, .ssh = {.isAgentless = true}}).value();
        QCOMPARE(inventory.entries.size(), 3U);
        QCOMPARE(inventory.badTargets.size(), 2U);
        VERIFY_CONTAINS(inventory.badTargets[0].error, "line 2: a and b both have this address");
        VERIFY_CONTAINS(inventory.badTargets[1].error, "line 4: a and d both have this address");
    }

    void readsEachFormat_data()
    {
        QTest::addColumn<QByteArray>("content");
        QTest::addColumn<QString>("expected");
        const QString two = "a1 rack=r1; a2 rack=r2";
        row("plain.txt", "a1 rack=r1\na2 rack=r2\n", two);
        row("ipv6.txt", "[fd00::7]:9400\n[::1]\n", "fd00::7 http://[fd00::7]:9400/metrics; ::1");
        row("words.txt", "node\nserver,a1\n", "node; server; a1");
        row("clean.csv", "host,rack\na1,r1\na2,r2\n", two);
        row("unnamed", "rack\thostname\nr1\ta1\nr2\ta2", two);
        row("excel.csv",
            "\xef\xbb\xbfsep=;\r\nOur nodes, 2027;\r\n;\r\n Host Name ; RACK ;;\r\n A1 ; r1 ;;\r\n\r\n# "
            "old\r\n\"a2\";r2\r\na1;r1\r\nHost Name;Rack\r\n",
            two);
        row("one.csv", "Node\na1\na[2-3]\n", "a1; a2; a3");
        row("bare.csv", "a1\na2\n", "a1; a2");
        row("settings.csv",
            "host,ip,port,ssh user,BMC password,note\nA1,127.0.0.5,9400,ada,s3cret,\"x, \"\"y\"\"\nz\"\n",
            "a1 http://127.0.0.5:9400/metrics ada@ note=x, \"y\" z");
        row("ports.csv", "host,port\na1,9400.0\na2,\"19,400\"\na3,\na4,1.1\n",
            "a1 http://a1:9400/metrics; a2 http://a2:19400/metrics; a3; a4 port=1.1");
        row("doubts.csv", "a0,r0\nhost,rack\n,r1\na1,r1\na1,r2\na2,r2,x\n",
            "a1 rack=r1; bad a0, line 1: this row is above the heading; bad line 3, line 3: this row has no host; "
            "bad a1, line 5: line 4 gives it another rack; bad a2, line 6: this row has more cells than the heading. A "
            "cell with a separator in it needs quotes");
        row("comment.txt", "a1 # spare, node\na2\n", "a1; a2");
        row("ragged.txt", "server,a,b\nc,d\n", "server; a; b; c; d");
        row("netbox.csv", "Name,URL,Primary IP,Role\nA1,,127.0.0.5/24,node\nA2,,DHCP,node\n",
            "a1 127.0.0.5 role=node; a2 primary_ip=DHCP role=node");
        row("others.csv",
            "Name,Our cluster\n#,host,name,instance,port\n#1,a1,x,p5.large,12\n#N/A,a2,x\n# old\n,Total\n",
            "a1 group_name=x instance=p5.large port=12; a2 group_name=x; bad Total, line 6: this row looks like a "
            "total");
        row("secrets.csv", "host,BMC PW,ipmi_pass_2,AccessKey,bmc\na1,s,s,s,https://u:s@b\n", "a1 bmc=https://b");
        row("colon.yml", "gpu:\n  hosts: a1 ansible_password=s\n", "bad a1, line 2: a host's name is one word");
        row("sinfo.txt", "PARTITION AVAIL NODELIST\ngpu up a1\n",
            ": it is a table of sinfo's. Save `sinfo -hN -o '%N partition=%R'` instead");
        row("headless.csv", "a1,r1\na2,r2\n", ": no heading says which column has the hosts. Call that one host");
        row("quote.csv", "host,rack\na1,\"r1\na2,r2\n", ", line 2: a quote is not closed");
        row("twice.csv", "host,rack,Rack\n", ", line 1: two columns are called rack");

        const QString discovered = "a1 http://a1:9400/metrics rack=r1; a2 https://a2:9400/m";
        row("sd.json",
            "[\n\t{\"targets\": [\"a1:9400\"], \"labels\": {\"rack\": \"r1\"}},\n"
            "{\"labels\": {\"__scheme__\": \"https\", \"__metrics_path__\": \"/m\"}, \"targets\": [\"a2:9400\"]}]",
            discovered);
        row("sd.yml",
            "# ours\n---\n- targets:\n  - a1:9400\n  labels: {rack: r1}\n- targets: ['https://a2:9400/m']\n- targets: "
            "[]\n",
            discovered);
        row("pasted", "```json\n// ours\n[{\"targets\":\xc2\xa0[\"a1\"]}]\n```\n", "a1");
        row("shared name.yml", "- targets: [a1, a2]\n  labels: {name: x}\n", "a1 group_name=x; a2 group_name=x");
        row("typo.yml", "- targets: [a1]\n- target: [a2]\n",
            ", line 2: a group of targets has \"targets\" and \"labels\", not \"target\"");
        row("cut.json", "[{\"targets\": [\"a1\",\n\"a2\"", ", line 2: end of sequence flow not found");
        row("two.yml", "- a1\n---\n- a2\n", ", line 2: a second document begins here");

        const QString ansible =
            "a08 ada@ group=gpu groups=gpu,prod rack=r1; a10 ada@ group=gpu groups=gpu,prod rack=r1; "
            "b 127.0.0.5 root@ :2222 group=gpu groups=gpu,prod rack=r1";
        row("hosts",
            "; ours\n[gpu]\na[08:10:2]\nb:2222 ansible_host=127.0.0.5 ansible_user='root' ansible_password=\"a #b\" # "
            "old\n"
            "[prod:children]\ngpu\n[prod:vars]\nrack=r0\nansible_user = "
            "ada\n[gpu:vars]\nrack=\"r1\"\n[all:vars]\nansible_user=nobody\nipmi_pw=x\n",
            ansible);
        row("hosts.yaml",
            "all:\n  vars: {ansible_user: nobody, ipmi_pw: x}\n  children:\n    prod:\n      vars: &prod {rack: r0, "
            "ansible_user: ada}\n"
            "      children:\n        gpu:\n          vars: {rack: r1, <<: *prod}\n          hosts:\n            "
            "a[08:10:2]:\n"
            "            b: {ansible_host: 127.0.0.5, ansible_user: root, ansible_port: 2222}\n",
            ansible);
        row("listed.json",
            "{\"_meta\": {\"hostvars\": {\"a1\": {\"ansible_user\": \"ada\"}}}, \"all\": {\"children\": [\"gpu\"]}, "
            "\"gpu\": {\"hosts\": [\"a1\", \"a2\"]}}",
            "a1 ada@ group=gpu; a2 group=gpu");
        row("letters.ini", "r[a:b]n[1:2]\n", "ran1; ran2; rbn1; rbn2");
        row("doubts.ini", "[gpu]\na1 a2 ansible_password=x\na[3:1]\nb ansible_host={{ ip }}\nc\n",
            "c group=gpu; bad a1, line 2: a line is one host, and then NAME=VALUE settings; bad a[3:1], line 3: a "
            "range runs from a number or a letter "
            "up to another, as in [01:16]; bad b, line 4: its ansible_host is a template. Use the output of "
            "ansible-inventory --list, with real addresses");
        row("ports.csv", "target,port\na1:9400,9400\nhttp://a2/m,9400\nfd00::7,9400\na4:9100,9400\n",
            "a1 http://a1:9400/metrics; a2 http://a2:9400/m; fd00::7 http://[fd00::7]:9400/metrics; bad a4:9100, line "
            "5: "
            "this row has two ports, 9100 and 9400");
        row("secrets.csv", "host,BMC-PWD,ipmi.pw,RootPW,ssh-key,pwr\na1,x,x,x,x,p1\n", "a1 pwr=p1");
        row("late.yml", "gpu:\n  hosts:\n    a1:\n    a[3:1]:\n",
            "a1 group=gpu; bad a[3:1], line 4: a range runs from a number or a letter up to another, as in [01:16]");
        row("tabs.yml", "gpu:\n  hosts:\n\ta1:\n\t\tansible_user: ada\n",
            ", line 3: YAML is indented with spaces, not tabs");
        row("one address.ini", "a ansible_host=127.0.0.5\nb ansible_host=127.0.0.5\n",
            "a 127.0.0.5; bad 127.0.0.5, line 2: a and b both have this address");
        row("loop.ini", "[a]\nh1\n[a:children]\nb\n[b:children]\na\n", "h1 group=a groups=a,b");

        row("vast.ini", "[a]\nh[1:99999]x[1:99999]\n",
            ", line 2: h[1:99999]x[1:99999] makes too many targets: the limit is 50,000");
        row("loop.yml", "a: &a\n  children:\n    b: *a\n", ", line 1: its groups are nested more than 32 deep");
        row("deep.json", QByteArray(9999, '['), ": it is nested too deeply");
        row("long.txt", "a1\n" + QByteArray(2'000'001, 'a'), ", line 2: it has more than 2,000,000 characters");
    }
    void readsEachFormat()
    {
        QFETCH(QByteArray, content);
        QTEST(fleetIn(content, QString::fromUtf8(QTest::currentDataTag())), "expected");
    }

    void followsTheFileAndKeepsTheLastGoodFleet()
    {
        const TestServer first(dcgm({{0, {{"XID_ERRORS", 79}}}}, "a"));
        const TestServer second(healthyDcgm(1, "b"));
        const QByteArray a = "a," + first.target().toUtf8();
        const QByteArray b = "b," + second.target().toUtf8();
        const auto save = [](const QByteArray& rows) { return scratchFile("live.csv", "host,target,rack\n" + rows); };
        ClusterSetup setup = ClusterSetup::prepare({.nodesFile = save(a + ",r1\n"), .interval = 200ms}).value();
        QVERIFY(setup.useStore());
        setup.alerts.notifiesDesktop = false;
        Cluster cluster(std::move(setup));
        const auto shown = [&cluster] {
            QStringList nodes;
            for (const SnapshotPointer snapshot = cluster.snapshot(); const NodePointer& node : snapshot->nodes)
                nodes << node->name + ' ' + nameOf(node->state) + ' ' + node->labels.value("rack");
            return nodes.join(", ");
        };
        QVERIFY(soon([&] { return shown() == "a up r1" && cluster.snapshot()->incidents->openCount() == 1; }));

        bool hasBlinked = false;
        connect(&cluster, &Cluster::changed, [&] { hasBlinked |= shown().contains("a pending"); });
        save(a + ",r22\n" + b + ",r3\n");
        QVERIFY(soon([&] { return shown() == "a up r22, b up r3"; }));
        QCOMPARE(cluster.snapshot()->incidents->incidents.size(), 1U);
        QVERIFY(!hasBlinked && cluster.gateway().targetOf("b").error().contains("port on loopback"));

        for (const auto& [rows, cause] : {std::pair<QByteArray, QString>{a + ",r22\n" + b + "x,r3\n", "line 3"},
                                          {"", "lists no nodes"},
                                          {"Error,x1\n", "none of these nodes"}}) {
            save(rows);
            QVERIFY(soon([&, part = cause] { return cluster.status().problems.join(' ').contains(part); }));
            QCOMPARE(shown(), "a up r22, b up r3");
        }
        save(b + ",r3\n");
        QVERIFY(soon([&] {
            return shown() == "b up r3" && cluster.status().problems.isEmpty()
                   && cluster.snapshot()->incidents->openCount() == 0;
        }));
    }
};

const Suite nodeFileSuite = Suite::of<NodeFileTest>();

} // namespace rackglass::test

#include "node_file_test.moc"
