#pragma once

#include "models/core/result.h"

#include <QRegularExpression>
#include <QVersionNumber>

#include <map>

namespace rackglass {

using Version = QVersionNumber;

/// Which CUDA toolkits go with which GPUs, drivers and compilers.
struct CudaTable
{
    struct Toolkit
    {
        Version version;
        /// As NVIDIA writes it, with leading zeros.
        QString driver;
        int gcc = 0;
        int gccAdmitted = 0;
    };
    struct Capability
    {
        bool isServedBy(const Version& toolkit) const { return toolkit >= first && (last.isNull() || toolkit <= last); }

        QStringList versions;
        Version first;
        /// Null while the newest toolkit still has it.
        Version last;
        QRegularExpression models;
        /// Its PCI ids begin here, and end where another's begin. 0 if they are not known.
        int firstPciId = 0;
        /// The last branch that drives it; 0 while the newest does.
        int lastDriver = 0;
    };

    struct Ubuntu
    {
        QString version;
        /// The oldest in NVIDIA's repository for it.
        Version firstToolkit;
        int gcc = 0;
        /// In place of the table's, if that is older.
        int usualDriver = 0;
    };

    /// `userFile`, if that exists, in place of the built-in table.
    static Result<CudaTable> load(const QString& userFile);

    const Toolkit* toolkit(const Version& version) const;
    const Capability* capability(const QString& version) const;
    const Capability* capabilityOfPciId(int id) const;
    const Ubuntu* ubuntu(const QString& version) const;
    /// Empty for a model that it does not know.
    QString capabilityOfModel(const QString& model) const;
    /// Null for a driver that is older than all.
    Version newestFor(const QString& driver) const;

    /// Oldest first.
    std::vector<Toolkit> toolkits;
    std::map<int, QString> oldestDrivers;
    std::vector<Capability> capabilities;
    std::vector<Ubuntu> ubuntus;
    /// The branch that a node gets if it needs a new driver.
    int usualDriver = 0;
};

} // namespace rackglass
