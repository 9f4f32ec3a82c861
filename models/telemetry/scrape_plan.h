#pragma once

#include "models/telemetry/board_list.h"

namespace rackglass {

/// What each line of an exporter's reply means.
///
/// From one poll to the next only the values change, and labels are nine tenths of the text. So labels are parsed
/// once, here, and later replies only have to show by a hash that each line still starts the same way.
class ScrapePlan
{
public:
    /// A line that we read.
    struct Row
    {
        const SeriesRule* rule = nullptr;
        /// For a host's row, the position of its key.
        qint16 board = 0;
        qint16 slice = -1;
        /// From a label: the Xid that it counts, or its port.
        quint16 number = 0;
        /// It belongs to a pod, and may hold only that pod's share.
        bool hasPod = false;
    };

    struct Values
    {
        /// One for each row; NaN where the value is bad.
        std::vector<double> ofRows;
        int goodLines = 0;
        int badLines = 0;
    };

    ScrapePlan() = default;
    static Result<ScrapePlan> make(std::string_view body, const Dialects& dialects);

    /// None if the reply has other series than the plan was made from.
    std::optional<Values> read(std::string_view body) const;

    const std::vector<Row>& rows() const { return m_rows; }
    const std::vector<Board>& boards() const { return m_boards; }
    /// The values of the labels that tell a host's rows apart.
    const QStringList& hostKeys() const { return m_hostKeys; }
    /// The dialect of the devices if there are any, else of the host, else none.
    const Dialect* dialect() const { return m_dialect; }

private:
    enum class Use : quint8 { Bad, Skip, Read };
    struct Line
    {
        quint64 hash = 0;
        quint32 length = 0;
        Use use{};
    };

    std::vector<Line> m_lines;
    std::vector<Row> m_rows;
    std::vector<Board> m_boards;
    QStringList m_hostKeys;
    const Dialect* m_dialect = nullptr;
};

} // namespace rackglass
