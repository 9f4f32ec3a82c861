#pragma once

#include "app/prepared_source.h"

#include <QMainWindow>

namespace rackglass {

/// Holds one page at a time, and the menu that leads from one to another.
class MainWindow : public QMainWindow
{
    Q_OBJECT

public:
    explicit MainWindow(const Clock& clock = systemClock());
    ~MainWindow() override;

    void showFleet(PreparedSource source);
    void showWelcome(const ClusterConfig& draft = {}, const QString& error = {});

private:
    void open(const SourceChoice& choice);
    void setPage(QWidget* page, const QString& title, std::shared_ptr<demo::DemoFleet> demo);
    void fillMenu();
    void showKeys();

    const Clock& m_clock;
    QMenu* m_menu;
    /// Of the fleet that is shown.
    std::optional<ClusterConfig> m_config;
    std::shared_ptr<demo::DemoFleet> m_demo;
};

} // namespace rackglass
