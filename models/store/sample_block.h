#pragma once

#include "models/fleet/history.h"

#include <string>

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

namespace rackglass {

/// Packs the successive samples of one node. Each is its time, its header and its width, then for each cell a mask of
/// the channels that differ from the sample before, and those differences. All are variable-length integers.
class BlockWriter
{
public:
    void add(const Sample& sample);
    const std::string& bytes() const { return m_bytes; }
    std::string take();

private:
    std::string m_bytes;
    Time m_time;
    std::vector<StoredDevice> m_cells;
};

/// Unpacks blocks, and compresses them for the disk.
class BlockCodec
{
public:
    using Visitor = std::function<void(const Sample&)>;

    BlockCodec();
    ~BlockCodec();
    Q_DISABLE_COPY_MOVE(BlockCodec)

    /// A zstd frame with a checksum. Frames can be joined end to end.
    std::string compress(std::string_view block);
    /// These return false for damaged bytes.
    bool read(std::string_view block, bool isThinned, const Visitor& visit);
    bool readCompressed(std::string_view frames, bool isThinned, const Visitor& visit);

private:
    ZSTD_CCtx_s* m_compressor = nullptr;
    ZSTD_DCtx_s* m_decompressor = nullptr;
    std::string m_buffer;
    std::vector<StoredDevice> m_cells;
};

} // namespace rackglass
