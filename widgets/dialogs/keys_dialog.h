#pragma once

#include <QDialog>

namespace rackglass {

class KeysDialog : public QDialog
{
    Q_OBJECT

public:
    explicit KeysDialog(QWidget* parent);
};

} // namespace rackglass
