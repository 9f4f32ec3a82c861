add_library(rackglass-models STATIC
    cluster/check_report.cpp
    cluster/cluster.cpp
    cluster/cluster_config.cpp
    cluster/cluster_setup.cpp
    cluster/collector.cpp
    cluster/recent_history.cpp
    cluster/saved_clusters.cpp
    core/clock.cpp
    core/files.cpp
    core/format.cpp
    core/gate.cpp
    core/json.cpp
    core/names.h
    core/result.h
    core/settings.h
    core/text.cpp
    core/worker_thread.h
    faults/device_rules.cpp
    faults/fault_rules.cpp
    faults/limit_table.cpp
    faults/xid_catalog.cpp
    fleet/details.cpp
    fleet/device.h
    fleet/device_table.cpp
    fleet/fault.h
    fleet/filter.cpp
    fleet/fleet_view.cpp
    fleet/grouping.cpp
    fleet/history.h
    fleet/host_range.cpp
    fleet/inventory.cpp
    fleet/layer.cpp
    fleet/live_view.cpp
    fleet/metric.cpp
    fleet/node.cpp
    fleet/selection.cpp
    fleet/summary.cpp
    net/http.cpp
    net/http_client.cpp
    net/resolver.cpp
    net/socket_watcher.cpp
    net/transfer.cpp
    net/transfer_loop.cpp
    telemetry/board_list.cpp
    telemetry/device_tally.cpp
    telemetry/dialect.cpp
    telemetry/dialect_file.cpp
    telemetry/exporter.cpp
    telemetry/exporter_source.cpp
    telemetry/exposition.cpp
    telemetry/host_tally.cpp
    telemetry/node_assembler.cpp
    telemetry/polled_host.cpp
    telemetry/scrape_plan.cpp
    telemetry/scrape_reader.cpp
    telemetry/slot_map.cpp
    telemetry/source.h)

file(GLOB tables CONFIGURE_DEPENDS ../resources/*.json ../resources/dialects/*.json)
qt_add_resources(rackglass-models tables PREFIX / BASE ../resources FILES ${tables})

target_link_libraries(rackglass-models
    PUBLIC Qt6::Core Qt6::Concurrent CURL::libcurl nlohmann_json::nlohmann_json tl::expected
    PRIVATE PkgConfig::xxhash)
target_precompile_headers(rackglass-models PRIVATE ${RACKGLASS_COMMON_HEADERS})
