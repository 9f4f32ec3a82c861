#include "models/remote/terminal.h"

#include "models/core/text.h"
#include "models/remote/ssh_client.h"

#include <QFileInfo>
#include <QProcess>
#include <QStandardPaths>

namespace rackglass {
namespace {

/// Each with what it takes before a command's words.
constexpr auto terminals = std::to_array<std::pair<QStringView, QStringView>>({
    {u"xdg-terminal-exec", u""},
    {u"x-terminal-emulator", u"-e"},
    {u"gnome-terminal", u"--"},
    {u"ptyxis", u"--"},
    {u"konsole", u"-e"},
    {u"xfce4-terminal", u"-x"},
    {u"mate-terminal", u"-x"},
    {u"terminator", u"-x"},
    {u"kitty", u""},
    {u"alacritty", u"-e"},
    {u"foot", u""},
    {u"xterm", u"-e"},
});

SshRoute routeOf(const SshTarget& target)
{
    const QStringList words = SshRoute::wordsToAsk(target);
    QProcess asker;
    asker.start(words.front(), words.sliced(1));
    return asker.waitForFinished() ? SshRoute::parse(QString::fromUtf8(asker.readAll())) : SshRoute::of(target);
}

} // namespace

Result<> openTerminal(const SshTarget& target)
{
    QStringList words = QProcess::splitCommand(qEnvironmentVariable("TERMINAL"));
    for (const auto& [name, option] : terminals) {
        if (words.isEmpty() && !QStandardPaths::findExecutable(name.toString()).isEmpty())
            words << name.toString();
    }
    if (words.isEmpty())
        return failure(u"no terminal program was found. Set TERMINAL to yours"_s);
    const QString name = QFileInfo(words.front()).fileName();
    const auto* known = std::ranges::find_if(terminals, [&name](const auto& each) { return each.first == name; });
    words << (known == terminals.end() ? u"-e"_s : known->second.toString());
    words.removeAll(QString());

    // The window stays if ssh fails, so that its reason can be read.
    words << u"sh"_s << u"-c"_s << uR"("$@"; [ $? != 255 ] || read -r line)"_s << u"sh"_s;
    const bool isLocal = routeOf(target).isLocal();
    words << (isLocal ? QStringList(qEnvironmentVariable("SHELL", u"sh"_s))
                      : sshWords(target, target.jumps.isEmpty() ? QStringList() : QStringList{u"-J"_s, target.jumps}));
    if (!QProcess::startDetached(words.front(), words.sliced(1)))
        return failure(u"cannot start "_s + printable(words.front()));
    return {};
}

} // namespace rackglass
