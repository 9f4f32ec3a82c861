#pragma once

#include "models/fleet/live_view.h"

#include <QWidget>

class QLabel;
class QLineEdit;

namespace rackglass {

/// The one filter for all views. While its text is wrong, it says why.
class FilterBox : public QWidget
{
    Q_OBJECT

public:
    explicit FilterBox(LiveView& live, QWidget* parent = nullptr);

    void setText(const QString& text);
    QString text() const;
    void startEditing();

Q_SIGNALS:
    void finished();

private:
    void apply(const QString& text);
    void showError();

    LiveView& m_live;
    QLineEdit* m_edit;
    QLabel* m_error;
    QString m_syntaxError;
};

} // namespace rackglass
