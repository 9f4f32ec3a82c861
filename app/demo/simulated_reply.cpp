#include "app/demo/simulated_reply.h"

#include <QUuid>

#include <array>
#include <charconv>
#include <cmath>
#include <vector>

namespace rackglass::demo {
namespace {

constexpr double mebibyte = 1 << 20;
constexpr int reservedMib = 512;
constexpr int slicesPerDevice = 2;

using Label = std::pair<std::string_view, std::string>;

std::string labelText(std::initializer_list<Label> labels)
{
    std::string text;
    for (const auto& [name, value] : labels) {
        if (!value.empty())
            text.append(text.empty() ? "" : ",").append(name).append("=\"").append(value).append("\"");
    }
    return text;
}

class ReplyWriter
{
public:
    ReplyWriter(std::string& text, const Simulation& simulation, int node, Duration elapsed)
        : m_text(text)
        , m_node(node)
        , m_host(simulation.nameOf(node).toStdString())
        , m_hardware(simulation.hardwareOf(node))
        , m_seconds(toSeconds(elapsed))
    {
        for (int device = 0; device < devicesPerNode; ++device) {
            if (const DeviceSample sample = simulation.sample(node, device, elapsed); sample.isPresent)
                m_rows.push_back({device, sample, {}});
        }
    }

    void writeDcgm(bool isSliced)
    {
        std::vector<Row> rows;
        for (Row row : m_rows) {
            row.labels = labelText({{"gpu", std::to_string(row.index)},
                                    {"UUID", "GPU-" + uuidOf(row)},
                                    {"pci_bus_id", pciOf(row)},
                                    {"device", "nvidia" + std::to_string(row.index)},
                                    {"modelName", m_hardware.model},
                                    {"Hostname", m_host},
                                    {"DCGM_FI_DRIVER_VERSION", m_hardware.driver},
                                    {"hpc_job", jobOf(row)}});
            for (int slice = 1; slice <= (isSliced ? slicesPerDevice : 1); ++slice) {
                rows.push_back(row);
                if (isSliced)
                    rows.back().labels +=
                        ',' + labelText({{"GPU_I_PROFILE", "3g.40gb"}, {"GPU_I_ID", std::to_string(slice)}});
            }
        }
        m_rows = std::move(rows);
        const double share = isSliced ? 1.0 / slicesPerDevice : 1;
        const auto busy = [](double scale) { return [scale](const DeviceSample& s) { return s.utilization * scale; }; };

        family("DCGM_FI_DEV_SM_CLOCK", &DeviceSample::clockMhz);
        constant("DCGM_FI_DEV_MEM_CLOCK", 2619);
        family("DCGM_FI_DEV_MEMORY_TEMP", &DeviceSample::memoryTemperature);
        family("DCGM_FI_DEV_GPU_TEMP", &DeviceSample::temperature);
        family("DCGM_FI_DEV_POWER_USAGE", &DeviceSample::power);
        constant("DCGM_FI_DEV_TOTAL_ENERGY_CONSUMPTION", 1e6 + std::round(m_seconds * 5e5));
        if (!isSliced)
            family("DCGM_FI_DEV_GPU_UTIL", &DeviceSample::utilization);
        family("DCGM_FI_DEV_MEM_COPY_UTIL", [](const DeviceSample& s) { return std::round(s.utilization * 0.4); });
        for (const char* name : {"DCGM_FI_DEV_ENC_UTIL", "DCGM_FI_DEV_DEC_UTIL", "DCGM_FI_DEV_VGPU_LICENSE_STATUS",
                                 "DCGM_FI_DEV_CORRECTABLE_REMAPPED_ROWS"}) {
            constant(name, 0);
        }
        family("DCGM_FI_DEV_PCIE_REPLAY_COUNTER", &DeviceSample::pcieReplays);
        family("DCGM_FI_DEV_XID_ERRORS", &DeviceSample::xid);
        family("DCGM_FI_DEV_FB_FREE", [&](const DeviceSample& s) { return (freeMib(s) - reservedMib) * share; });
        family("DCGM_FI_DEV_FB_USED", [&](const DeviceSample& s) { return s.memoryUsedMib * share; });
        constant("DCGM_FI_DEV_FB_RESERVED", reservedMib * share);
        family("DCGM_FI_DEV_UNCORRECTABLE_REMAPPED_ROWS", &DeviceSample::remappedRows);
        family("DCGM_FI_DEV_ROW_REMAP_FAILURE", &DeviceSample::hasRemapFailed);
        family("DCGM_FI_DEV_NVLINK_BANDWIDTH_TOTAL", busy(410));
        family("DCGM_FI_PROF_GR_ENGINE_ACTIVE", busy(0.01));
        family("DCGM_FI_PROF_PIPE_TENSOR_ACTIVE", busy(0.006));
        family("DCGM_FI_PROF_DRAM_ACTIVE", busy(0.004));
        family("DCGM_FI_PROF_PCIE_TX_BYTES", busy(1'200'000));
        family("DCGM_FI_PROF_PCIE_RX_BYTES", busy(9'100'000));
    }

    void writeNvidiaSmi()
    {
        for (Row& row : m_rows) {
            row.labels = labelText({{"uuid", uuidOf(row)}});
            line("nvidia_smi_gpu_info",
                 row.labels + ','
                     + labelText({{"index", std::to_string(row.index)},
                                  {"name", m_hardware.model},
                                  {"pci_bus_id", pciOf(row)},
                                  {"driver_version", m_hardware.driver}}),
                 1);
        }
        family("nvidia_smi_temperature_gpu", &DeviceSample::temperature);
        family("nvidia_smi_temperature_gpu_tlimit", [](const DeviceSample& s) { return 87 - s.temperature; });
        family("nvidia_smi_temperature_memory", &DeviceSample::memoryTemperature);
        family("nvidia_smi_power_draw_watts", &DeviceSample::power);
        constant("nvidia_smi_power_limit_watts", m_hardware.powerLimit);
        family("nvidia_smi_utilization_gpu_ratio", &DeviceSample::utilization, 0.01);
        family("nvidia_smi_memory_used_bytes", &DeviceSample::memoryUsedMib, mebibyte);
        constant("nvidia_smi_memory_total_bytes", m_hardware.memoryMib * mebibyte);
        family("nvidia_smi_clocks_current_sm_clock_hz", &DeviceSample::clockMhz, 1e6);
        constant("nvidia_smi_ecc_errors_uncorrected_volatile_total", 0);
        constant("nvidia_smi_remapped_rows_correctable", 0);
        family("nvidia_smi_remapped_rows_uncorrectable", &DeviceSample::remappedRows);
        family("nvidia_smi_remapped_rows_pending", &DeviceSample::isRemapPending);
        family("nvidia_smi_remapped_rows_failure", &DeviceSample::hasRemapFailed);
    }

    void writeGaudi()
    {
        for (Row& row : m_rows) {
            row.labels = labelText({{"Serial", serialOf(row)},
                                    {"UUID", "01P0-HL2080A0-" + serialOf(row)},
                                    {"device", serialOf(row)},
                                    {"driver", m_hardware.driver},
                                    {"id", std::to_string(row.index)},
                                    {"pod_name", row.sample.job ? "train-" + jobOf(row) : ""},
                                    {"pod_namespace", row.sample.job ? "research" : ""}});
        }
        family("habanalabs_temperature_onchip", &DeviceSample::temperature);
        constant("habanalabs_temperature_threshold_gpu", 93);
        constant("habanalabs_temperature_threshold_slowdown", 95);
        family("habanalabs_power_mW", [](const DeviceSample& s) { return std::round(s.power * 1000); });
        constant("habanalabs_power_default_limit_mW", m_hardware.powerLimit * 1000);
        family("habanalabs_utilization", &DeviceSample::utilization);
        family("habanalabs_memory_used_bytes", &DeviceSample::memoryUsedMib, mebibyte);
        constant("habanalabs_memory_total_bytes", m_hardware.memoryMib * mebibyte);
        family("habanalabs_clock_soc_mhz", &DeviceSample::clockMhz);
        family("habanalabs_pending_rows_state", &DeviceSample::isRemapPending);
        constant("habanalabs_pending_rows_with_single_bit_ecc_errors", 0);
        family("habanalabs_pending_rows_with_double_bit_ecc_errors", &DeviceSample::remappedRows);
    }

    void writeAmd()
    {
        for (Row& row : m_rows) {
            row.labels = labelText({{"card_model", m_hardware.model},
                                    {"driver_version", m_hardware.driver},
                                    {"gpu_compute_partition_type", "spx"},
                                    {"gpu_id", std::to_string(row.index)},
                                    {"gpu_partition_id", "0"},
                                    {"gpu_uuid", uuidOf(row)},
                                    {"hostname", m_host},
                                    {"job_id", jobOf(row)},
                                    {"serial_number", serialOf(row)}});
        }
        family("amd_gpu_junction_temperature", &DeviceSample::temperature);
        family("amd_gpu_memory_temperature", [](const DeviceSample& s) { return s.temperature - 9; });
        family("amd_gpu_package_power", [](const DeviceSample& s) { return std::round(s.power); });
        family("amd_gpu_gfx_activity", &DeviceSample::utilization);
        family("amd_gpu_used_vram", &DeviceSample::memoryUsedMib);
        constant("amd_gpu_total_vram", m_hardware.memoryMib);
        constant("amd_gpu_ecc_uncorrect_total", 0);
        constant("amd_gpu_health", 1);
    }

    /// A few of node_exporter's series, in the same reply so that a node needs one socket.
    void writeHost(Time start)
    {
        const double share = 0.08 + (double(scramble(quint64(m_node)) % 30) / 100);
        constexpr int cpus = 16;
        for (int cpu = 0; cpu < cpus; ++cpu) {
            const std::string label = labelText({{"cpu", std::to_string(cpu)}});
            line("node_cpu_seconds_total", label + R"(,mode="idle")", 9e5 + (m_seconds * (1 - share)));
            line("node_cpu_seconds_total", label + R"(,mode="user")", 2e5 + (m_seconds * share));
        }
        line("node_load1", {}, cpus * share);
        line("node_boot_time_seconds", {},
             std::round(toSeconds((start - (24h * (3 + (m_node % 40)))).time_since_epoch())));
        line("node_memory_MemTotal_bytes", {}, 2'063'000 * mebibyte);
        line("node_memory_MemAvailable_bytes", {}, std::round(2'063'000 * (1 - share)) * mebibyte);
        const std::string disk = R"(fstype="xfs",mountpoint="/scratch")";
        line("node_filesystem_size_bytes", disk, 28e6 * mebibyte);
        line("node_filesystem_avail_bytes", disk, std::round(28e6 * (0.9 - share)) * mebibyte);
        for (int port = 0; port < devicesPerNode; ++port)
            line("node_infiniband_state_id", labelText({{"device", "mlx5_" + std::to_string(port)}, {"port", "1"}}), 4);
    }

private:
    struct Row
    {
        int index = 0;
        DeviceSample sample;
        std::string labels;
    };

    double freeMib(const DeviceSample& sample) const { return m_hardware.memoryMib - sample.memoryUsedMib; }
    static std::string jobOf(const Row& row) { return row.sample.job ? std::to_string(row.sample.job) : ""; }
    std::string serialOf(const Row& row) const
    {
        return "SIM" + std::to_string(1'000'000 + (m_node * devicesPerNode) + row.index);
    }

    static std::string pciOf(const Row& row)
    {
        constexpr std::array buses{"18", "2A", "3A", "5D", "9A", "AB", "BA", "DB"};
        return std::string("00000000:") + buses[size_t(row.index)] + ":00.0";
    }

    std::string uuidOf(const Row& row) const
    {
        const std::array halves{scramble(quint64(m_node), quint64(row.index), 1),
                                scramble(quint64(m_node), quint64(row.index), 2)};
        const QByteArrayView bytes(reinterpret_cast<const char*>(halves.data()), sizeof halves);
        return QUuid::fromRfc4122(bytes).toByteArray(QUuid::WithoutBraces).toStdString();
    }

    void line(std::string_view name, std::string_view labels, double value)
    {
        std::array<char, 32> digits{};
        char* const limit = digits.data() + digits.size();
        char* end = value == std::floor(value)
                        ? std::to_chars(digits.data(), limit, qint64(value)).ptr
                        : std::to_chars(digits.data(), limit, value, std::chars_format::fixed, 3).ptr;
        m_text.append(name);
        if (!labels.empty())
            m_text.append("{").append(labels).append("}");
        m_text.append(" ").append(digits.data(), end).append("\n");
    }

    template <typename ValueOf>
    void family(std::string_view name, ValueOf valueOf, double scale = 1)
    {
        m_text.append("# HELP ").append(name).append(" Simulated.\n# TYPE ").append(name).append(" gauge\n");
        for (const Row& row : m_rows)
            line(name, row.labels, double(std::invoke(valueOf, row.sample)) * scale);
    }

    void constant(std::string_view name, double value)
    {
        family(name, [value](const DeviceSample&) { return value; });
    }

    std::string& m_text;
    int m_node;
    std::string m_host;
    const Hardware& m_hardware;
    double m_seconds;
    std::vector<Row> m_rows;
};

} // namespace

void writeMetrics(std::string& text, const Simulation& simulation, int node, Duration elapsed, Time start)
{
    ReplyWriter writer(text, simulation, node, elapsed);
    switch (simulation.hardwareOf(node).exporter) {
    case ExporterKind::Dcgm: writer.writeDcgm(simulation.isSliced(node)); break;
    case ExporterKind::NvidiaSmi: writer.writeNvidiaSmi(); break;
    case ExporterKind::Gaudi: writer.writeGaudi(); break;
    case ExporterKind::Amd: writer.writeAmd(); break;
    }
    if (simulation.kind() != Simulation::Kind::Plain)
        writer.writeHost(start);
}

} // namespace rackglass::demo
