#include "app/cli/console.h"

#include "models/core/text.h"

#include <iostream>

namespace rackglass::cli {

bool print(std::string_view text)
{
    return bool(std::cout << text << std::flush);
}

void warn(const QString& message)
{
    std::cerr << "rackglass: " << printable(message, 2000).toStdString() << '\n';
}

int fail(const QString& message)
{
    warn(message);
    return exitFailure;
}

} // namespace rackglass::cli
