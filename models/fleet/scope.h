#pragma once

#include "models/core/text.h"
#include "models/fleet/node.h"

namespace rackglass {

/// Some of the fleet: a node, those with a label, the devices of a model, or everything.
struct Scope
{
    /// "node", "model", a label, or empty for everything.
    QString key;
    QString value;

    /// "rack=r03", or a node's bare name.
    static Scope parse(const QString& text)
    {
        const qsizetype equals = text.indexOf(u'=');
        if (equals < 0)
            return {u"node"_s, text.trimmed()};
        return {text.first(equals).trimmed().toLower(), text.sliced(equals + 1).trimmed()};
    }

    /// Names and labels must be equal but for letter case; a model need only contain the value.
    bool covers(const QString& node, const Labels& labels, const QString& model) const
    {
        if (key.isEmpty())
            return true;
        if (key == u"model" && !labels.contains(key))
            return model.contains(value, Qt::CaseInsensitive);
        return (key == u"node" ? node : labels.value(key)).compare(value, Qt::CaseInsensitive) == 0;
    }

    QString toText() const { return key.isEmpty() ? u"everything"_s : key == u"node" ? value : key + u'=' + value; }
    bool operator==(const Scope& other) const
    {
        return key == other.key && value.compare(other.value, Qt::CaseInsensitive) == 0;
    }
};

/// Each model and each value of each label in a fleet, but for labels that have hundreds.
std::vector<Scope> scopesIn(const Snapshot& snapshot);

} // namespace rackglass
