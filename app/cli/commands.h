#pragma once

#include "app/prepared_source.h"
#include "models/fleet/layer.h"
#include "widgets/theme/theme.h"

#include <QSize>

/// What each subcommand is given. Each runs in the file of its name and returns the exit status.
namespace rackglass::cli {

struct WindowCommand
{
    SourceChoice source;
    std::optional<ThemeChoice> theme;
};

struct CheckCommand
{
    SourceChoice source;
    bool asJson = false;
};

struct SnapshotCommand
{
    SourceChoice source;
    QString output;
    Layer layer = Layer::Temperature;
    QString filter;
    QString grouping;
    ThemeChoice theme = ThemeChoice::Dark;
    QSize size{1600, 960};
};

struct DemoCommand
{
    int size = demo::defaultSize;
    bool isPlain = false;
    bool withLabels = false;
};

int run(const WindowCommand& command);
int run(const CheckCommand& command);
int run(const SnapshotCommand& command);
int run(const DemoCommand& command);

} // namespace rackglass::cli
