#include "models/inspection/cuda_table.h"

#include "models/core/json.h"
#include "models/core/text.h"

#include <QFile>

namespace rackglass {
namespace {

Version versionFrom(const QString& text)
{
    qsizetype end = 0;
    Version version = Version::fromString(text, &end);
    if (end < text.size())
        throw std::invalid_argument('"' + text.toStdString() + "\" is not a version");
    return version;
}

} // namespace

Result<CudaTable> CudaTable::load(const QString& userFile)
{
    CudaTable table;
    const auto read = [&table](const Json& json) {
        std::vector<Json> toolkitRows;
        std::vector<Json> capabilityRows;
        std::vector<Json> ubuntuRows;
        std::map<std::string, QString> oldest;
        JsonFields(json)
            .required("toolkits", toolkitRows)
            .required("oldest_drivers", oldest)
            .required("capabilities", capabilityRows)
            .optional("ubuntu", ubuntuRows)
            .optional("usual_driver", table.usualDriver)
            .finish();
        for (const Json& row : ubuntuRows) {
            Ubuntu& ubuntu = table.ubuntus.emplace_back();
            QString first;
            JsonFields(row)
                .required("version", ubuntu.version)
                .required("first_toolkit", first)
                .required("gcc", ubuntu.gcc)
                .optional("usual_driver", ubuntu.usualDriver)
                .finish();
            ubuntu.firstToolkit = versionFrom(first);
        }
        for (const Json& row : toolkitRows) {
            Toolkit& toolkit = table.toolkits.emplace_back();
            QString version;
            JsonFields(row)
                .required("version", version)
                .required("driver", toolkit.driver)
                .required("gcc", toolkit.gcc)
                .optional("gcc_admitted", toolkit.gccAdmitted)
                .finish();
            toolkit.version = versionFrom(version);
            versionFrom(toolkit.driver);
        }
        std::ranges::sort(table.toolkits, std::less(), &Toolkit::version);
        for (const auto& [major, driver] : oldest)
            table.oldestDrivers[versionFrom(QString::fromStdString(major)).majorVersion()] = driver;
        for (const Json& row : capabilityRows) {
            std::vector<QString> versions;
            QString first;
            QString last;
            QString models = u"(?!)"_s;
            QString pciId;
            int lastDriver = 0;
            JsonFields(row)
                .required("versions", versions)
                .required("first", first)
                .optional("last", last)
                .optional("models", models)
                .optional("pci_from", pciId)
                .optional("last_driver", lastDriver)
                .finish();
            table.capabilities.push_back({{versions.begin(), versions.end()},
                                          versionFrom(first),
                                          versionFrom(last),
                                          QRegularExpression(models),
                                          pciId.toInt(nullptr, 16),
                                          lastDriver});
            if (!table.capabilities.back().models.isValid())
                throw std::invalid_argument("\"models\" is not a valid pattern: " + models.toStdString());
        }
    };
    return readJsonFile(QFile::exists(userFile) ? userFile : u":/cuda.json"_s, read).transform([&table] {
        return table;
    });
}

const CudaTable::Toolkit* CudaTable::toolkit(const Version& version) const
{
    const auto found = std::ranges::find(toolkits, version, &Toolkit::version);
    return found == toolkits.end() ? nullptr : &*found;
}

const CudaTable::Capability* CudaTable::capability(const QString& version) const
{
    const auto found =
        std::ranges::find_if(capabilities, [&](const Capability& each) { return each.versions.contains(version); });
    return found == capabilities.end() ? nullptr : &*found;
}

const CudaTable::Capability* CudaTable::capabilityOfPciId(int id) const
{
    const Capability* found = nullptr;
    for (const Capability& each : capabilities)
        found = each.firstPciId <= id && each.firstPciId > (found ? found->firstPciId : 0) ? &each : found;
    return found;
}

const CudaTable::Ubuntu* CudaTable::ubuntu(const QString& version) const
{
    const auto found = std::ranges::find(ubuntus, version, &Ubuntu::version);
    return found == ubuntus.end() ? nullptr : &*found;
}

QString CudaTable::capabilityOfModel(const QString& model) const
{
    const auto found =
        std::ranges::find_if(capabilities, [&](const Capability& each) { return model.contains(each.models); });
    return found == capabilities.end() ? QString() : found->versions.value(0);
}

Version CudaTable::newestFor(const QString& driver) const
{
    Version newest;
    for (const Toolkit& each : toolkits)
        newest = Version::fromString(driver) >= Version::fromString(each.driver) ? each.version : newest;
    return newest;
}

} // namespace rackglass
