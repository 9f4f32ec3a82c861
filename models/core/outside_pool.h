#pragma once

#include <QThreadPool>

namespace rackglass {

/// While it lasts, this thread of the global pool does not count as one. The live map is built there, and must not
/// wait for slow work.
struct OutsidePool
{
    OutsidePool() { QThreadPool::globalInstance()->releaseThread(); }
    ~OutsidePool() { QThreadPool::globalInstance()->reserveThread(); }
    Q_DISABLE_COPY_MOVE(OutsidePool)
};

} // namespace rackglass
