#pragma once

#include <QDateTime>
#include <QFileInfo>

namespace rackglass {

/// Tells when a file has been saved, made or removed since it was last asked.
class WatchedFile
{
public:
    explicit WatchedFile(QString path)
        : m_path(std::move(path))
    {
    }

    const QString& path() const { return m_path; }

    /// True the first time too, if the file exists.
    bool hasChanged()
    {
        const QFileInfo file(m_path);
        const std::pair stamp(file.lastModified(), file.size());
        return std::exchange(m_stamp, stamp) != stamp;
    }

private:
    QString m_path;
    std::pair<QDateTime, qint64> m_stamp;
};

} // namespace rackglass
