#include "models/telemetry/slurm_node.h"

#include "models/core/text.h"
#include "models/fleet/device.h"

#include <QRegularExpression>

namespace rackglass {

Result<SlurmNode> SlurmNode::parse(const QString& text)
{
    const auto field = [&text](QStringView pattern) {
        return QRegularExpression(u"^\\s*"_s + pattern.toString(), QRegularExpression::MultilineOption)
            .match(text)
            .captured(1);
    };
    // To scontrol, a range or the word ALL stands for many nodes.
    SlurmNode node{.name = field(uR"(NodeName=(\w[\w.-]*)(?:\s|$))"),
                   .state = printable(field(uR"(State=(\S+))")),
                   .reason = printable(field(u"Reason=(.*)"), 400)};
    if (node.name.isEmpty() || node.name.toUpper() == u"ALL" || node.state.isEmpty())
        return failure(text.isEmpty() ? u"scontrol did not answer"_s : printable(text.section(u'\n', 0, 0)));

    // "gpu:h100:2(IDX:0,3)". Other resources are numbered too, and so are MIG slices, whose type is like "1g.10gb".
    static const QRegularExpression resource(
        uR"((?:^|,)(?:gpu|hpu|gaudi\w*|shard|mps)(:\(null\)|:[^:,(]+)?:(\d+)(?:\(IDX:([\d,-]+)\))?)"_s);
    static const QRegularExpression slice(uR"(\dg\.\d+gb)"_s);
    const QString used = field(uR"(GresUsed=(\S+))");
    node.isWhollyTaken = !used.contains(resource) && (node.state.startsWith(u"ALLOC") || node.state.startsWith(u"MIX"));
    for (const QRegularExpressionMatch& item : resource.globalMatch(used)) {
        if (!item.hasCaptured(3) || item.captured(1).contains(slice)) {
            node.isWhollyTaken |= item.captured(2).toInt() > 0;
            continue;
        }
        for (const QString& span : item.captured(3).split(u',')) {
            const int last = std::min(span.section(u'-', -1).toInt(), maxDevicesPerNode);
            for (int index = span.section(u'-', 0, 0).toInt(); index <= last; ++index)
                node.taken.insert(index);
        }
    }
    return node;
}

} // namespace rackglass
