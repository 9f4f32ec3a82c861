#include "models/cluster/cluster_setup.h"
#include "models/launch/model_repository.h"
#include "models/launch/server_report.h"
#include "tests/support/suite.h"

namespace rackglass::test {

/// The plan, on facts that are made up.
class LaunchPlanTest : public QObject
{
    Q_OBJECT

    using Level = LaunchCheck::Level;

    void setDevices(Vendor vendor, const QString& driver, const QString& capability = "9.0", float mib = 81559)
    {
        m_facts.devices = {.cuda = m_facts.tables->cuda.newestFor(driver)};
        for (int index = 0; index < 8; ++index) {
            const QString uuid = u"GPU-%1"_s.arg(index);
            Device device{.card = std::make_shared<Card>(Card{.vendor = vendor,
                                                              .index = index,
                                                              .uuid = uuid,
                                                              .identity = uuid,
                                                              .model = "Card",
                                                              .pciAddress = u"0000:1%1:00.0"_s.arg(index),
                                                              .driver = driver}),
                          .slot = index};
            device.lastReadings.set(Metric::MemoryTotal, mib);
            device.lastReadings.set(Metric::MemoryUsed, 0);
            m_facts.devices.boards.push_back({device, capability,
                                              vendor == Vendor::Intel ? std::optional((index + 3) % 8) : std::nullopt,
                                              std::vector<DeviceProcess>()});
        }
    }
    void setModel(double gigabytes, int layers, int heads, int context)
    {
        m_facts.model = {.presence = ModelFacts::Presence::OnHub,
                         .files = {{"model.safetensors", gigabytes * 1e9}},
                         .shape = {.type = "llama",
                                   .layers = layers,
                                   .heads = heads,
                                   .keyValueHeads = 8,
                                   .headWidth = 128,
                                   .context = context}};
    }
    void occupy(int index)
    {
        m_facts.devices.boards[size_t(index)].processes = {{.pid = 7, .name = "train", .user = "ada"}};
    }

    LaunchPlan plan(Values values = {}, const QString& recipe = "vllm", const QList<int>& devices = {}) const
    {
        if (!values.contains("model") && m_catalog.recipes.contains(recipe))
            values.insert("model", "org/m");
        LaunchRequest request = m_catalog.request(recipe, values).value();
        request.devices = devices;
        return LaunchPlan::of(request, m_facts);
    }
    static QString line(const LaunchPlan& plan) { return QString(plan.commands).replace(" \\\n  ", " "); }
    static QString said(const LaunchPlan& plan, Level level)
    {
        QString text;
        for (const LaunchCheck& check : plan.checks)
            text += check.level == level ? u"%1: %2 → %3\n"_s.arg(check.subject, check.text, check.advice) : QString();
        return text;
    }

    Catalog m_catalog = Catalog::load();
    LaunchFacts m_facts;

private Q_SLOTS:
    void init()
    {
        m_facts = {.time = Time(1000h),
                   .outfit = {.docker = {.isInstalled = true,
                                         .runtimes = {"runc", "nvidia", "habana"},
                                         .space = Outfit::Space{1e12, "1"}},
                              .podman = {.problem = "it is not installed"},
                              .tools = {"git"},
                              .hubHome = "/home/u/hf",
                              .hubCache = "/home/u/hf/hub",
                              .ownCache = "/home/u/.cache/rackglass-node",
                              .cacheSpace = Outfit::Space{1e12, "2"}},
                   .listing = {.account = "u"},
                   .tables = ClusterSetup::prepare({.targets = {"127.0.0.1:9"}})->tables};
        setDevices(Vendor::Nvidia, "580.65.06");
        setModel(16, 32, 32, 32768);
    }

    void aModelGetsTheFewestDevicesThatFit()
    {
        QCOMPARE(plan().level(), Level::Pass);
        QCOMPARE(devicesInWords(plan().record), "#0");
        VERIFY_CONTAINS(said(plan(), Level::Pass),
                        "14.9 GiB of weights and 4.0 GiB of KV cache for 32,768 tokens, in 71.7 GiB on one device");
        setModel(141, 80, 64, 131072);
        QCOMPARE(devicesInWords(plan().record), "#0 #1 #2 #3");
        VERIFY_CONTAINS(line(plan()), "--tensor-parallel-size 4");
        occupy(1);
        QCOMPARE(devicesInWords(plan().record), "#4 #5 #6 #7");
        occupy(6);
        QCOMPARE(devicesInWords(plan().record), "#0 #2 #3 #4");
    }

    void whatDoesNotFitSaysWhatWould()
    {
        setModel(65, 64, 40, 131072);
        const LaunchPlan tight = plan({{"tensor_parallel", "1"}});
        VERIFY_CONTAINS(said(tight, Level::Failure), "Set max_model_len to 32768 or less");
        QCOMPARE(plan({{"tensor_parallel", "1"}, {"max_model_len", "32768"}}).level(), Level::Pass);
        VERIFY_CONTAINS(said(plan({{"tensor_parallel", "3"}}), Level::Failure),
                        "40 attention heads cannot be shared out among 3");
        VERIFY_CONTAINS(said(plan({{"max_model_len", "200000"}}), Level::Failure), "only 131,072 tokens");
        m_facts.model.shape.isHybrid = true;
        QCOMPARE(plan({{"tensor_parallel", "1"}}).level(), Level::Warning);
        setModel(700, 61, 128, 4096);
        VERIFY_CONTAINS(said(plan(), Level::Failure), "on each of 8 devices → Use more or larger devices");
    }

    void whatIsNotKnownIsNoPass()
    {
        m_facts.model = {.problem = "host name not found"};
        const QString unknown = said(plan(), Level::Unknown);
        QVERIFY2(unknown.contains("host name not found") && unknown.contains("Memory: The model's size is not known")
                     && unknown.contains("Disk: "),
                 qPrintable(unknown));
        QCOMPARE(plan().level(), Level::Unknown);
    }

    void devicesThatAreNotFreeAreLeftAlone()
    {
        auto& boards = m_facts.devices.boards;
        occupy(0);
        boards[1].device.lastReadings.set(Metric::MemoryUsed, 30000);
        boards[2].device.card = std::make_shared<Card>(Card{.index = 2, .model = "Card", .jobs = {"Slurm"}});
        m_facts.devices.faults = {{.severity = Severity::Critical, .summary = "Row remapping failed", .slot = 3}};
        m_facts.incidents = {std::make_shared<Incident>(
            Incident{.slot = 0,
                     .index = 0,
                     .uuid = "GPU-4",
                     .symptoms = {{.fault = {.severity = Severity::Critical, .summary = "Xid 79"}}}})};
        m_facts.listing.servers = {
            {.record = {.id = "vllm-1", .owner = "bo@desk", .devices = {{5, "GPU-5"}}, .ports = {{"port", 8001}}},
             .hasKeeper = true}};
        m_facts.listing.ports = {8000};
        QCOMPARE(devicesInWords(plan().record), "#6");
        QCOMPARE(plan().record.port(), 8002);
        const QString named = said(plan({{"port", "8001"}}, "vllm", {0, 1, 2, 3, 4, 5, 6, 9}), Level::Failure);
        for (const char* part :
             {"#0: In use: train (7) · ada", "#1: In use: it holds 29.3 GiB", "#2: Handed out: Slurm",
              "#3: Row remapping", "#4: Xid 79", "#5: Serves vllm-1 for bo@desk", "has no #9", "8001 is taken"})
            VERIFY_CONTAINS(named, QString::fromUtf8(part));
        VERIFY_CONTAINS(said(plan({{"tensor_parallel", "4"}}), Level::Failure),
                        "It needs 4, and 2 of the node's 8 are free");
        m_facts.slurm = failure("no answer");
        VERIFY_CONTAINS(said(plan(), Level::Failure), "Slurm does not say");
    }

    void theImageSuitsTheNode_data()
    {
        QTest::addColumn<QString>("recipe");
        QTest::addColumn<QString>("driver");
        QTest::addColumn<QString>("capability");
        QTest::addColumn<QString>("image");
        QTest::addColumn<QString>("level");
        for (const auto& [recipe, driver, capability, image, level] : std::initializer_list<std::array<QString, 5>>{
                 {"vllm", "580.65.06", "9.0", "openai:v0.36.0", "pass"},
                 {"vllm", "575.57.08", "9.0", "v0.32.0-cu129", "pass"},
                 {"vllm", "535.54.03", "8.0", "v0.32.0-cu129", "warning"},
                 {"vllm", "555.42.02", "8.9", "openai:v0.8.5", "pass"},
                 {"llama.cpp", "590.44.01", "10.3", "server-cuda13", "pass"},
                 {"vllm", "580.65.06", "7.0", "openai:v0.16.0", "pass"},
                 {"vllm", "580.65.06", "6.0", "", "failure"},
                 {"vllm", "470.42.01", "8.0", "", "failure"},
                 {"triton", "550.54.15", "9.0", "24.05-py3", "pass"},
                 {"triton", "610.43.02", "7.0", "24.12-py3", "pass"},
                 {"vllm-gaudi", "1.24.1-abc", "", "1.24.1/ubuntu24.04/habanalabs/vllm-0.26.0-ptupstream-2.11.0:latest",
                  "pass"},
                 {"vllm-gaudi", "1.24.0-abc", "", "vllm-0.21.0-ptupstream-2.10.0:latest", "pass"},
                 {"vllm-gaudi", "1.21.5-abc", "", "v0.8.5.post1-Gaudi-1.21.3", "pass"},
                 {"vllm-gaudi", "1.25.0-abc", "", "1.24.3-270-vllm-0.33.0-ptupstream-2.14.1-ubuntu24.04", "warning"},
                 {"vllm-gaudi", "1.16.0-abc", "", "Gaudi-1.19.0", "warning"}}) {
            QTest::newRow(qPrintable(recipe + ' ' + driver + ' ' + capability))
                << recipe << driver << capability << image << level;
        }
    }

    void theImageSuitsTheNode()
    {
        QFETCH(QString, recipe);
        QFETCH(QString, driver);
        QFETCH(QString, capability);
        QFETCH(QString, image);
        QFETCH(QString, level);
        if (recipe == "llama.cpp")
            m_facts.model.files = {{"m-mxfp4.gguf", 12e9}};
        setDevices(capability.isEmpty() ? Vendor::Intel : Vendor::Nvidia, driver, capability);
        const LaunchPlan made = plan(recipe == "triton" ? Values{{"model", "example"}} : Values(), recipe);
        QVERIFY2(made.record.image.endsWith(image), qPrintable(made.record.image));
        QCOMPARE(nameOf(made.level()), level);
    }

    void gaudiGoesByItsModules()
    {
        setDevices(Vendor::Intel, "1.20.1-97ec1a4", {}, 98304);
        setModel(65, 64, 40, 40960);
        const QString all = line(plan({}, "qwq-32b-gaudi2"));
        for (const char* part : {"git clone --depth 1 --branch v0.6.6.post1+Gaudi-1.20.0", "transformers>=4.48.2,<4.49",
                                 "docker build -f vllm-fork/Dockerfile.hpu", "--runtime=habana", "serve Qwen/QwQ-32B",
                                 "--tensor-parallel-size 8"})
            VERIFY_CONTAINS(all, QString::fromUtf8(part));
        occupy(5);
        VERIFY_CONTAINS(line(plan({{"tensor_parallel", "2"}}, "vllm-gaudi")),
                        "HABANA_VISIBLE_DEVICES=0,7 -e HABANA_VISIBLE_MODULES=3,2");
        VERIFY_CONTAINS(said(plan({}, "vllm-gaudi", {0, 1}), Level::Failure), "no set that Gaudi supports");
        for (const char* type : {"gemma3", "exaone"}) {
            m_facts.model.shape.type = QString::fromUtf8(type);
            VERIFY_CONTAINS(said(plan({}, "vllm-gaudi"), Level::Warning), "known not to run");
        }
        m_facts.outfit.docker.images = {"rackglass/vllm-fork:v0.6.6.post1-Gaudi-1.20.0"};
        QVERIFY(!plan({}, "vllm-gaudi").commands.contains("git clone"));
        VERIFY_CONTAINS(said(plan({}, "llama.cpp"), Level::Failure), "llama.cpp does not run on Card");
        setDevices(Vendor::Intel, "1.22.0-1", {}, 98304);
        QVERIFY(!plan({}, "vllm-gaudi").commands.contains("transformers"));
    }

    void itRunsUnderWhatTheNodeHas()
    {
        Outfit& outfit = m_facts.outfit;
        outfit.docker.problem = "this account may not use it";
        VERIFY_CONTAINS(said(plan(), Level::Failure), "added to the docker group");
        outfit.program = "/home/u/my venv/bin/vllm";
        VERIFY_CONTAINS(line(plan({}, "vllm", {2, 3})), "CUDA_VISIBLE_DEVICES=2,3\nexec '/home/u/my venv/bin/vllm' "
                                                        "serve org/m --served-model-name org/m --host 127.0.0.1");
        outfit.podman = {.isInstalled = true, .runtimes = {"podman"}};
        outfit.cdiDevices = {"nvidia.com/gpu=0", "nvidia.com/gpu=1", "nvidia.com/gpu=GPU-1"};
        VERIFY_CONTAINS(line(plan({}, "vllm", {0, 1})),
                        "--device nvidia.com/gpu=0 --device nvidia.com/gpu=GPU-1 --security-opt=label=disable");

        setDevices(Vendor::Amd, "6.10", {});
        outfit.docker.problem.clear();
        RemoteOutcome survey{.output = "\nb:render-nodes\n0000:10:00.0-render /dev/dri/renderD136 109\n",
                             .boundary = "b"};
        outfit.renderNodes = Outfit::of(survey).renderNodes;
        VERIFY_CONTAINS(line(plan()), "--device /dev/dri/renderD136 --device /dev/kfd --group-add=109");
        VERIFY_CONTAINS(plan().record.image, "vllm-openai-rocm");
        VERIFY_CONTAINS(said(plan({{"runtime", "bare"}}), Level::Failure), "how HIP numbers");
        outfit.computeNodes = {"/dev/dri/renderD128", "/dev/dri/renderD136"};
        VERIFY_CONTAINS(line(plan({{"runtime", "bare"}})), "HIP_VISIBLE_DEVICES=1 ");
    }

    void aGatedModelNeedsAToken()
    {
        QVERIFY(!plan().passesToken);
        m_facts.model.access = ModelFacts::Access::Refused;
        VERIFY_CONTAINS(said(plan(), Level::Failure), "org/m is gated → Accept its terms");
        m_facts.outfit.hasHubToken = true;
        QCOMPARE(plan().level(), Level::Unknown);
        m_facts.token = "hf_s3cret";
        VERIFY_CONTAINS(said(plan(), Level::Failure), "Your token does not open it");
        m_facts.model.access = ModelFacts::Access::Untried;
        QCOMPARE(plan().level(), Level::Unknown);
        m_facts.model.access = ModelFacts::Access::Granted;
        QVERIFY(plan().level() == Level::Pass && plan().passesToken && !plan().commands.contains("s3cret"));
        m_facts.model.access = ModelFacts::Access::Open;
        QVERIFY(!plan().passesToken);
    }

    void theDiskMustHoldWhatIsStillToCome()
    {
        m_facts.outfit.cacheSpace->freeBytes = 10e9;
        VERIFY_CONTAINS(said(plan(), Level::Failure),
                        "14.9 GiB is to be downloaded, and /home/u/hf/hub has 9.3 GiB free");
        m_facts.model.cachedBytes = 12e9;
        QCOMPARE(plan().level(), Level::Pass);
        m_facts.outfit.docker.space->freeBytes = 5e9;
        VERIFY_CONTAINS(said(plan(), Level::Warning), "The image takes about");
    }

    void whatIsRiskyNeedsConsent()
    {
        QVERIFY(plan().consents.isEmpty() && !plan().commands.contains("trust"));
        VERIFY_CONTAINS(line(plan()), "-p 127.0.0.1:8000:8000");
        const LaunchPlan open = plan({{"expose", "true"}, {"trust_remote_code", "true"}});
        VERIFY_CONTAINS(line(open), "-p 8000:8000");
        VERIFY_CONTAINS(open.consents.join('\n'), "No key protects /invocations");
        VERIFY_CONTAINS(open.consents.join('\n'), "own Python code");
        VERIFY_CONTAINS(plan({{"expose", "true"}}, "triton-example").consents.value(0), "It has no key");
        QVERIFY(plan().isCoveredBy(plan()) && !open.isCoveredBy(plan()));
        const LaunchPlan reviewed = plan({}, "vllm", {0});
        occupy(0);
        QVERIFY(!plan({}, "vllm", {0}).isCoveredBy(reviewed));
        const LaunchPlan overridden = plan({}, "vllm", {0});
        m_facts.devices.boards[0].processes->front().pid = 88;
        QVERIFY(plan({}, "vllm", {0}).isCoveredBy(overridden));
        m_facts.devices.boards[0].device.isLost = true;
        QVERIFY(!plan({}, "vllm", {0}).isCoveredBy(overridden));
    }

    void aRecipeCannotOpenItUpSilently()
    {
        writeConfigFile("recipes/hosted.json", R"({"extends": "vllm", "container_options": ["--network", "host"]})");
        writeConfigFile("recipes/loose.json",
                        R"({"extends": "hosted", "arguments": ["serve", "{model}", "--trust-remote-code"]})");
        m_catalog = Catalog::load();
        const LaunchPlan hosted = plan({}, "hosted");
        QVERIFY(line(hosted).contains("--host 127.0.0.1") && !line(hosted).contains("8000:8000")
                && hosted.consents.isEmpty());
        const LaunchPlan loose = plan({}, "loose");
        QVERIFY(loose.consents.size() == 2 && !said(loose, Level::Pass).contains("loopback"));
    }

    void partOfAModelIsNotTheModel()
    {
        const auto read = [this](const QByteArray& where, const QByteArray& files, const QByteArray& total = {}) {
            const QByteArray output =
                "\nb:" + where + "\nb:model-files\n" + files + "\nb:model-config\n{}\nb:model-total\n" + total;
            m_facts.model = ModelFacts::of({.output = output, .boundary = "b"}, "org/m").joinedWith({});
        };
        const QByteArray part = "f 9 config.json\nf 5000000000 model-00001-of-00002.safetensors\n";
        read("model-cached\n4882812", part);
        QVERIFY(said(plan(), Level::Unknown).contains("only in part on the node")
                && said(plan(), Level::Unknown).contains("Memory"));
        read("model-cached\n4882812", part, "total_size: 9000000000");
        VERIFY_CONTAINS(said(plan(), Level::Pass), "The model takes 3.7 GiB");
        read("model-cached\n9765625", part + "f 5000000000 model-00002-of-00002.safetensors");
        VERIFY_CONTAINS(said(plan(), Level::Pass), "is in the node's cache");

        const QByteArray snapshot = "model-path\n/m\n/data/models--org--m/snapshots/abc";
        read(snapshot, part);
        VERIFY_CONTAINS(said(plan(), Level::Failure), "Only 1 of its 2 parts");
        VERIFY_CONTAINS(line(plan()), "-v /data/models--org--m:/data/models--org--m:ro");
        VERIFY_CONTAINS(line(plan()), "serve /data/models--org--m/snapshots/abc --served-model-name /m ");
        read(snapshot, "f 9 config.json\nf 130 model.safetensors", "total_size: 9000000000");
        VERIFY_CONTAINS(said(plan(), Level::Failure), "Git LFS");
        read(snapshot, "f 9 adapter_model.safetensors");
        VERIFY_CONTAINS(said(plan(), Level::Failure), "no config.json");

        m_facts.model = {.presence = ModelFacts::Presence::OnHub, .files = {{"m-Q8_0.gguf", 8e9}}};
        VERIFY_CONTAINS(said(plan({{"model", "org/m:Q5_K_M"}}, "llama.cpp"), Level::Failure), "It has m-Q8_0.gguf");
    }

    void aRepositoryIsCheckedFirst_data()
    {
        QTest::addColumn<QString>("file");
        QTest::addColumn<QString>("config");
        QTest::addColumn<QString>("finding");
        QTest::newRow("fine")
            << "m/1/model.onnx"
            << "# name: \"x\"\ninput [ { name: \"in\" dims: [ 1 ] } ]\nname: \"m\"\nplatform: \"onnxruntime_onnx\""
            << "1 model: m";
        QTest::newRow("no config") << "m/2/model.plan" << "" << "1 model: m";
        QTest::newRow("no version") << "m/v1/model.onnx" << "" << "m has no version folder";
        QTest::newRow("leading zero") << "m/01/model.onnx" << "" << "m has no version folder";
        QTest::newRow("zero") << "m/0/model.onnx" << "" << "1 model: m";
        QTest::newRow("only its data") << "m/1/model.onnx.data" << "backend: \"onnxruntime\""
                                       << "m lacks m/1/model.onnx";
        QTest::newRow("name") << "m/1/model.onnx" << "name: \"resnet\"" << "m is named resnet";
        QTest::newRow("file") << "m/1/resnet.onnx" << "backend: \"onnxruntime\"" << "m lacks m/1/model.onnx";
        QTest::newRow("own file") << "m/1/resnet.onnx"
                                  << "backend: \"onnxruntime\" default_model_filename: \"resnet.onnx\"" << "1 model: m";
        QTest::newRow("one level too deep") << "1/model.onnx" << "" << "the folder of one model";
    }

    void aRepositoryIsCheckedFirst()
    {
        QFETCH(QString, file);
        QFETCH(QString, config);
        QFETCH(QString, finding);
        QMap<QString, QString> files{{file, "x"}};
        if (!config.isEmpty())
            files.insert("m/config.pbtxt", config);
        m_facts.model = repositoryWith(files, "/models");
        const LaunchPlan made = plan({{"model", "/models"}}, "triton");
        VERIFY_CONTAINS(said(made, finding.startsWith("1 model") ? Level::Pass : Level::Failure), finding);
        VERIFY_CONTAINS(line(made), "-v /models:/models:ro");
        QCOMPARE(made.record.ports.values(), QList({8001, 8002, 8000}));
    }
};

const Suite launchPlanSuite = Suite::of<LaunchPlanTest>();

} // namespace rackglass::test

#include "launch_plan_test.moc"
