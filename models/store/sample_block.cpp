#include "models/store/sample_block.h"

#include <bit>
#include <zstd.h>

namespace rackglass {

namespace {

constexpr size_t largestBlock = size_t(16) << 20;

void putNumber(std::string& bytes, quint64 number)
{
    for (; number >= 0x80; number >>= 7)
        bytes.push_back(char(number | 0x80));
    bytes.push_back(char(number));
}

/// Small in both directions.
void putSigned(std::string& bytes, qint64 number)
{
    putNumber(bytes, (quint64(number) << 1) ^ quint64(number >> 63));
}

struct NumberReader
{
    std::string_view rest;
    bool isCutShort = false;

    quint64 number()
    {
        quint64 value = 0;
        for (int shift = 0; shift < 64 && !rest.empty(); shift += 7) {
            const auto byte = quint8(rest.front());
            rest.remove_prefix(1);
            value |= quint64(byte & 0x7f) << shift;
            if (byte < 0x80)
                return value;
        }
        isCutShort = true;
        return 0;
    }

    qint64 signedNumber()
    {
        const quint64 value = number();
        return qint64(value >> 1) ^ -qint64(value & 1);
    }
};

} // namespace

void BlockWriter::add(const Sample& sample)
{
    putSigned(m_bytes, (sample.time - std::exchange(m_time, sample.time)).count());
    putNumber(m_bytes, quint64(sample.lasts / 1s));
    putNumber(m_bytes, (quint64(sample.state) << 3) | quint64(sample.ownHealth));
    putNumber(m_bytes, sample.cells.size());
    m_cells.resize(sample.cells.size());
    for (size_t cell = 0; cell < m_cells.size(); ++cell) {
        const auto& now = sample.cells[cell].codes;
        auto& before = m_cells[cell].codes;
        unsigned mask = 0;
        for (size_t i = 0; i < channelCount; ++i)
            mask |= unsigned(now[i] != before[i]) << i;
        putNumber(m_bytes, mask);
        for (; mask != 0; mask &= mask - 1) {
            const auto i = size_t(std::countr_zero(mask));
            putSigned(m_bytes, now[i] - std::exchange(before[i], now[i]));
        }
    }
}

std::string BlockWriter::take()
{
    m_time = {};
    m_cells.clear();
    std::string bytes = m_bytes;
    m_bytes.clear();
    return bytes;
}

BlockCodec::BlockCodec() = default;

BlockCodec::~BlockCodec()
{
    ZSTD_freeCCtx(m_compressor);
    ZSTD_freeDCtx(m_decompressor);
}

std::string BlockCodec::compress(std::string_view block)
{
    if (!m_compressor) {
        m_compressor = ZSTD_createCCtx();
        ZSTD_CCtx_setParameter(m_compressor, ZSTD_c_compressionLevel, 1);
        ZSTD_CCtx_setParameter(m_compressor, ZSTD_c_checksumFlag, 1);
    }
    std::string frame(ZSTD_compressBound(block.size()), '\0');
    frame.resize(ZSTD_compress2(m_compressor, frame.data(), frame.size(), block.data(), block.size()));
    return frame;
}

bool BlockCodec::read(std::string_view block, bool isThinned, const Visitor& visit)
{
    NumberReader reader{block};
    Sample sample{.isThinned = isThinned};
    m_cells.clear();
    while (!reader.rest.empty()) {
        sample.time += Duration(reader.signedNumber());
        sample.lasts = std::chrono::seconds(reader.number());
        const quint64 header = reader.number();
        sample.state = NodeState(header >> 3);
        sample.ownHealth = Health(header & 7);
        const quint64 width = reader.number();
        if (width > size_t(2) * maxDevicesPerNode || sample.state > NodeState::Stale
            || sample.ownHealth > Health::Critical)
            return false;
        m_cells.resize(width);
        for (StoredDevice& cell : m_cells) {
            for (quint64 mask = reader.number() & ((1U << channelCount) - 1); mask != 0; mask &= mask - 1)
                cell.codes[size_t(std::countr_zero(mask))] += qint32(reader.signedNumber());
        }
        if (reader.isCutShort)
            return false;
        sample.cells = m_cells;
        visit(sample);
    }
    return true;
}

bool BlockCodec::readCompressed(std::string_view frames, bool isThinned, const Visitor& visit)
{
    if (!m_decompressor)
        m_decompressor = ZSTD_createDCtx();
    while (!frames.empty()) {
        const size_t sourceSize = ZSTD_findFrameCompressedSize(frames.data(), frames.size());
        const auto capacity = ZSTD_getFrameContentSize(frames.data(), frames.size());
        if (ZSTD_isError(sourceSize) || capacity > largestBlock)
            return false;
        m_buffer.resize(capacity);
        if (ZSTD_isError(ZSTD_decompressDCtx(m_decompressor, m_buffer.data(), capacity, frames.data(), sourceSize))
            || !read(m_buffer, isThinned, visit))
            return false;
        frames.remove_prefix(sourceSize);
    }
    return true;
}

} // namespace rackglass
