#include "models/fleet/inventory.h"

#include "models/core/format.h"
#include "models/core/text.h"
#include "models/fleet/host_range.h"

#include <QHash>
#include <QRegularExpression>

#include <unordered_map>

namespace rackglass {
namespace {

struct Target
{
    QUrl url;
    bool isBare = false;
};

Result<Target> parseTarget(QString text)
{
    static const QRegularExpression bareIpv6(u"^[0-9a-fA-F.]*(:[0-9a-fA-F.]*){2,}$"_s);
    if (bareIpv6.match(text).hasMatch())
        text = u'[' + text + u']';

    const bool hasScheme = text.contains(u"://");
    QUrl url(hasScheme ? text : u"http://"_s + text, QUrl::StrictMode);
    // QUrl's own message quotes the text, password and all.
    if (!url.isValid() && url.errorString().startsWith(u"Invalid port"))
        return failure(u"its port is not a number from 1 to 65535"_s);
    if (!url.isValid() || url.host().isEmpty() || url.host().startsWith(u'-'))
        return failure(u"it is not a host name, an address or a URL"_s);
    if (url.port() == 0 || url.authority().endsWith(u':') || text.endsWith(u':'))
        return failure(u"its port is not a number from 1 to 65535"_s);
    if (url.scheme() != u"http" && url.scheme() != u"https")
        return failure(u"only http and https are supported"_s);
    if (url.toString(QUrl::RemoveUserInfo).contains(u'@'))
        return failure(u"in a password, write / as %2F, ? as %3F and # as %23"_s);
    if (!url.userInfo().isEmpty() && !hasScheme)
        return failure(u"a user name needs a whole URL, starting with http:// or https://"_s);
    // QUrl, like inet_aton, takes 10.1 for 10.0.0.1 and 010 for 8: a typo must not poll some other machine.
    static const QRegularExpression numeric(u"^[0-9.]+$"_s);
    static const QRegularExpression dottedQuad(uR"(^((25[0-5]|2[0-4]\d|1\d\d|[1-9]?\d)(\.|$)){4}$)"_s);
    if (numeric.match(url.host()).hasMatch() && !(dottedQuad.match(url.host()).hasMatch() && text.contains(url.host())))
        return failure(u"an IPv4 address is four numbers from 0 to 255, without leading zeros"_s);

    const bool isBare = !hasScheme && url.port() < 0 && url.path().isEmpty() && !url.hasQuery();
    if (url.path().isEmpty() || url.path() == u"/")
        url.setPath(u"/metrics"_s);
    return Target{url, isBare};
}

/// A node can be on several lines. Its first host counts, and the last of each setting.
void addNaming(SshNaming& known, const SshNaming& given, const QString& host)
{
    known.host = known.host.isEmpty() ? host : known.host;
    for (const auto field : {&SshNaming::name, &SshNaming::user, &SshNaming::port}) {
        if (!(given.*field).isEmpty())
            known.*field = given.*field;
    }
}

class InventoryBuilder
{
public:
    InventoryBuilder(QString origin, const SshSettings& ssh)
        : m_origin(std::move(origin))
        , m_ssh(ssh)
    {
    }

    Result<> add(const ListedTargets& targets)
    {
        m_line = targets.line;
        if (!targets.problem.isEmpty() && ++m_targets <= maxTargets) {
            reject(targets.patterns.front(), targets.problem);
            return {};
        }
        Labels labels;
        for (const auto [key, value] : targets.labels.asKeyValueRange())
            labels.insert(printable(key), printable(value));
        return addPatterns(targets.patterns, labels);
    }

    Inventory take() { return std::move(m_inventory); }

private:
    Result<> addPatterns(const QStringList& patterns, const Labels& labels)
    {
        for (const QString& pattern : patterns) {
            // Brackets in a query, as in collect[]=cpu, are not a range.
            const QString address = pattern.section(u'?', 0, 0);
            const QString query = pattern.sliced(address.size()).replace(u'[', u"%5B"_s).replace(u']', u"%5D"_s);
            const auto range = address.size() > 4000 ? failure(u"it is too long"_s) : HostRange::parse(address);
            m_targets += range ? range->count() : 1;
            if (m_targets > maxTargets) {
                return failure(u"%1%2 makes too many targets: the limit is %3"_s.arg(
                    place(), printable(withoutSecrets(pattern)), format::number(maxTargets)));
            }
            if (!range)
                reject(pattern, range.error());
            else if (labels.contains(u"name"_s) && range->count() > 1)
                reject(pattern, u"name= names one node, not a range of them"_s);
            else
                addTargets(range->expand(), query, labels);
        }
        return {};
    }

    void addTargets(const QStringList& addresses, const QString& query, Labels labels)
    {
        const QString name = labels.take(u"name"_s);
        const SshNaming naming{{}, labels.take(u"ssh"_s), labels.take(u"ssh_user"_s), labels.take(u"ssh_port"_s)};
        labels.removeIf([](Labels::iterator entry) { return entry.value().isEmpty(); });
        for (const QString& address : addresses) {
            if (m_ssh.isAgentless) {
                if (const auto added = addLogin(address + query, name, naming, labels); !added)
                    reject(address + query, added.error());
                continue;
            }
            const auto target = parseTarget(address + query);
            if (!target) {
                reject(address + query, target.error());
                continue;
            }
            const QString node = name.isEmpty() ? target->url.host() : name;
            const QString polled = target->isBare ? target->url.host() : target->url.toString();
            const auto isNew = claim(polled, node);
            if (!isNew) {
                reject(address + query, isNew.error());
                continue;
            }
            InventoryEntry& entry = entryNamed(node);
            entry.isNamed |= !name.isEmpty();
            entry.labels.insert(labels);
            addNaming(entry.ssh, naming,
                      target->isBare || !isLoopback(target->url.host()) ? target->url.host() : QString());
            if (!*isNew)
                continue;
            if (target->isBare)
                entry.bareHosts << target->url.host();
            else
                entry.urls << target->url;
            if (!target->isBare)
                entry.urlLabels.insert(target->url, labels);
        }
    }

    Result<> addLogin(const QString& address, const QString& name, SshNaming naming, const Labels& labels)
    {
        auto login = SshTarget::parse(address);
        if (!login || !login->jumps.isEmpty())
            return failure(address.contains(u"://") ? u"over SSH a target is [user@]host[:port], not a URL"_s
                           : login                  ? u"a jump host goes in --via"_s
                                                    : login.error());
        // So that a list that was written for exporters serves here too. AMD's 5000 is left out: sshd may be there.
        if (QList{9100, 9400, 9835, 41611}.contains(login->port))
            login->port = 0;
        naming.host = login->host;
        naming.user = login->user.isEmpty() ? naming.user : login->user;
        naming.port = login->port == 0 ? naming.port : QString::number(login->port);
        const QString node = !name.isEmpty()    ? name
                             : login->port == 0 ? login->host
                                                : SshTarget{login->host, {}, login->port}.title();
        const auto target = m_ssh.targetFor(node, naming);
        if (!target)
            return failure(target.error());
        // Some gateways choose the machine by the user.
        const SshTarget machine{target->host.toLower(), target->user, target->port == 0 ? 22 : target->port,
                                target->jumps};
        return claim(machine.toText(), node).transform([&](bool /*isNew*/) {
            InventoryEntry& entry = entryNamed(node);
            QUrl url(u"ssh://host"_s);
            url.setHost(target->host);
            url.setPort(target->port == 0 ? -1 : target->port);
            entry.urls = {url};
            entry.labels.insert(labels);
            addNaming(entry.ssh, naming, login->host);
        });
    }

    /// Whether the address is new. Under a second name its devices would be counted twice, and one of the two nodes
    /// would look well without being asked.
    Result<bool> claim(const QString& address, const QString& node)
    {
        const auto [owner, isNew] = m_nodeAt.try_emplace(address, node);
        if (owner->second != node)
            return failure(u"%1 and %2 both have this address"_s.arg(owner->second, node));
        return isNew;
    }

    InventoryEntry& entryNamed(const QString& name)
    {
        if (!m_positions.contains(name)) {
            m_positions.insert(name, m_inventory.entries.size());
            m_inventory.entries.push_back({.name = name});
        }
        return m_inventory.entries[m_positions.value(name)];
    }

    void reject(const QString& text, const QString& cause)
    {
        m_inventory.badTargets.push_back({printable(withoutSecrets(text), 80), place() + cause});
    }

    QString place() const
    {
        return m_origin.isEmpty() || m_line == 0 ? QString()
                                                 : u"%1, line %2: "_s.arg(m_origin, QString::number(m_line));
    }

    QString m_origin;
    const SshSettings& m_ssh;
    int m_line = 0;
    double m_targets = 0;
    Inventory m_inventory;
    QHash<QString, size_t> m_positions;
    /// By bare host, URL or login.
    std::unordered_map<QString, QString> m_nodeAt;
};

} // namespace

bool isLoopback(const QString& host)
{
    return host == u"localhost" || host == u"::1" || host.startsWith(u"127.");
}

QString BadTarget::inWords() const
{
    return u"%1 is not a valid target: %2"_s.arg(text, error);
}

Result<Inventory> inventoryOf(const NodeList& list, const QString& origin, const SshSettings& ssh)
{
    InventoryBuilder builder(origin, ssh);
    for (const ListedTargets& targets : list) {
        if (const auto added = builder.add(targets); !added)
            return failure(added.error());
    }
    return builder.take();
}

} // namespace rackglass
