#pragma once

#include <string>

namespace rackglass::test {

inline const std::string version1Fault =
    R"("kind":"xid","severity":"critical","summary":"s","action":"a","code":79,"slot":1,"since":1000,)"
    R"("age_unknown":true,"last":2000,"count":3,"family":"bus","group":"")";

inline const std::string version1Incident =
    R"({"id":7,"node":"n0","labels":[["rack","r0"]],"members":[],"slot":1,"index":1,"card":"c","uuid":"u","model":"m",)"
    R"("first_node":"n","first_index":2,)"
    R"("symptoms":[{)"
    + version1Fault
    + R"(,"seen":3,"ended":2500,"worst":"critical","worst_summary":"w"}],)"
      R"("events":[{"time":2400,"type":"note","severity":"notice","text":"t","detail":"d"}],"acknowledged":true,)"
      R"("silenced":true,"resolved":2500,"resolution":"r","folded_into":8,)"
      R"("times":2,"severities":4,"opened_mark":1,"news_mark":2,)"
      R"("changed_mark":3})";

inline const std::string version1Memory =
    R"({"cards":[{"vendor":"intel","exporter":"e","index":1,"uuid":"u","serial":"s","identity":"u","model":"m",)"
    R"("pci":"p","driver":"d","slot":1,"key":"u","read":1,"reset":2,"energy":3.5,"xids":[{"code":79,"count":2,"window":true}],)"
    R"("ecc_volatile":1.0,"ecc_lifetime":2.0,"repairs":[1.0,null,null,2.0],"repair_times":[5],"ports_ever_up":3,)"
    R"("ports_down":1,"fingerprint":18446744073709551615,"changed":4}],)"
    R"("links":[{"name":"l","down":true,"flapped":true,"times_downed":1.0}],"booted":6,"cool_c":50.5,"faults":[{)"
    + version1Fault + "}]}";

} // namespace rackglass::test
