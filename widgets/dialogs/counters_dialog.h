#pragma once

#include <QDialog>

namespace rackglass {

/// Offers the file of counters that makes dcgm-exporter export all that we read.
class CountersDialog : public QDialog
{
    Q_OBJECT

public:
    explicit CountersDialog(QWidget* parent);

    void accept() override;

private:
    QString m_content;
};

} // namespace rackglass
