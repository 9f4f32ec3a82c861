#pragma once

#include "models/cluster/cluster_config.h"

#include <QWidget>

class QLineEdit;

namespace rackglass {

/// The fields of an Access: a user name, and the files that hold secrets and certificates.
class AccessForm : public QWidget
{
    Q_OBJECT

public:
    explicit AccessForm(QWidget* parent = nullptr);

    Access access() const;
    void setAccess(const Access& access);

Q_SIGNALS:
    void changed();

private:
    std::vector<std::pair<QLineEdit*, QString Access::*>> m_fields;
};

} // namespace rackglass
