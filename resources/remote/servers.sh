# Prints the servers that Rackglass has started here. It follows server_common.sh.
# $offsets holds ID:BYTES for the logs that have been read in part, $most the bytes of log that are wanted at most, and
# $ready the servers that have been seen to answer.
# shellcheck shell=sh disable=SC2154,SC3067

section account
id -un
section clock
date +%s
section ports
cat /proc/net/tcp /proc/net/tcp6 2>/dev/null | awk '$4 == "0A" { sub(/.*:/, "", $2); print $2 }'

# Before the keepers are listed: a record is written only once its keeper runs.
folders=$(cd "$servers" 2>/dev/null && for file in */record; do [ ! -e "$file" ] || echo "${file%/*}"; done)
section keepers
# A keeper's children look like it, and can end at any moment. So all are looked at.
keepers | while read -r pid id record; do
    user=$(stat -c %U "/proc/$pid" 2>/dev/null) && echo "$user $id $record"
done | sort -u -k2
section jobs
keepers job | cut -d' ' -f2 | sort -u
section workers
grep -hsz "^RACKGLASS_SERVER=" /proc/[0-9]*/environ | tr '\0' '\n' | grep -F "=$host/" | cut -d/ -f2 | sort -u

for engine in docker podman; do
    has $engine || continue
    listed=$(containers $engine 2>/dev/null) || continue
    section "containers $engine"
    printf '%s\n' "$listed"
    # Where no keeper copies the log, the engine has it.
    [ "$most" = 0 ] || printf '%s\n' "$listed" | while read -r name state _; do
        id=${name#rackglass-}
        if [ -z "$state" ] || { [ -e "$servers/$id/record" ] && keepers | cut -d' ' -f2 | grep -qxF "$id"; }; then continue; fi
        section "engine-log $id"
        within 5 $engine logs --tail 1000 "$name" 2>&1 | tail -c "$most" | base64
    done
done

for id in $folders; do
    cd "$servers/$id" 2>/dev/null || continue
    case " $ready " in *" $id "*) touch ready ;; esac
    size=$(wc -c <log) written=$(stat -c %Y log) download=$(cat download)
    section folder
    echo "record $(cat record)"
    echo "key $(cat key)"
    echo "size $size"
    [ ! -e status ] || echo "status $(cat status)"
    [ ! -e ready ] || echo ready yes
    [ ! -e stopping ] || echo stopping yes
    if [ ! -e ready ] && [ ! -e status ] && [ -d "$download" ]; then
        echo "downloaded $(du -sLk "$download" | cut -f1)"
        written=$({ echo "$written" && find "$download" -printf '%Ts\n'; } | sort -n | tail -n 1)
    fi
    echo "written $written"

    from=0
    for offset in $offsets; do [ "${offset%:*}" != "$id" ] || from=${offset##*:}; done
    [ "$from" -le "$size" ] || from=0
    [ $((size - from)) -le "$most" ] || from=$((size - most))
    echo "from $from"
    echo "log $(tail -c +$((from + 1)) log | head -c $((size - from)) | base64 -w0)"
done 2>/dev/null
section end
