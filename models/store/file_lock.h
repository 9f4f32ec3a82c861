#pragma once

#include <QFile>

#include <sys/file.h>

namespace rackglass {

/// Held by one process at a time, and freed by the kernel however that process ends.
class FileLock
{
public:
    explicit FileLock(const QString& path)
        : m_file(path)
    {
    }

    bool isHeld() const { return m_isHeld; }

    /// Where no lock can be had at all, it counts as held: two that alert are better than none.
    bool tryToHold()
    {
        if (!m_isHeld) {
            m_isHeld = m_file.fileName().isEmpty() || (!m_file.isOpen() && !m_file.open(QIODevice::ReadWrite))
                       || flock(m_file.handle(), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
        }
        return m_isHeld;
    }

private:
    QFile m_file;
    bool m_isHeld = false;
};

} // namespace rackglass
