#pragma once

#include <QJsonDocument>
#include <QJsonObject>
#include <QProcess>

namespace rackglass::test {

struct Outcome
{
    int status = -1;
    QString out;
    QString err;

    QJsonObject json() const { return QJsonDocument::fromJson(out.toUtf8()).object(); }
};

/// The real program, without a display.
inline void start(QProcess& process, const QStringList& arguments)
{
    QProcessEnvironment environment = QProcessEnvironment::systemEnvironment();
    for (const char* name : {"DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"})
        environment.remove(QString::fromUtf8(name));
    process.setProcessEnvironment(environment);
    process.start(QString::fromUtf8(RACKGLASS_PROGRAM), arguments);
}

inline Outcome run(const QStringList& arguments)
{
    QProcess process;
    start(process, arguments);
    process.waitForFinished(60'000);
    return {process.exitStatus() == QProcess::NormalExit ? process.exitCode() : -1,
            QString::fromUtf8(process.readAllStandardOutput()), QString::fromUtf8(process.readAllStandardError())};
}

} // namespace rackglass::test
