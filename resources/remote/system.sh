# Prints what is installed. Nothing here talks to a device, so a hung driver does not hold it up.
# shellcheck shell=sh
section os
cat /etc/os-release 2>/dev/null
section pci
# Each device's lines end with its MODALIAS.
cat /sys/bus/pci/devices/*/uevent 2>/dev/null | tr '\n' ' ' | sed 's/MODALIAS=/\n/g' | grep -E 'PCI_ID=(10DE|1DA3|15B3)'
section kernel
uname -srm

# The one on the path first.
for nvcc in "$(command -v nvcc)" /usr/local/cuda/bin/nvcc /usr/local/cuda-*/bin/nvcc /opt/cuda/bin/nvcc; do
    [ -x "$nvcc" ] || continue
    section toolkit
    readlink -f "$nvcc"
    within 5 "$nvcc" --version
done
section gcc
# nvcc gives its C++ to gcc, which can be there without that part.
has gcc && gcc -x c++ -E - </dev/null >/dev/null 2>&1 && gcc -dumpfullversion -dumpversion
for compiler in /usr/bin/g++-[0-9]* /opt/rh/*toolset-*/root/usr/bin/g++; do
    [ -x "$compiler" ] || continue
    section compiler
    echo "$compiler"
    "$compiler" -dumpfullversion -dumpversion
done

for runtime in docker podman apptainer singularity enroot containerd crio; do
    has $runtime || continue
    section runtime
    echo $runtime
    if [ $runtime = enroot ]; then within 5 enroot version; else within 5 $runtime --version; fi
done
if has docker; then
    section docker
    # shellcheck disable=SC2016
    within 5 docker info --format 'runtimes:{{range $name, $_ := .Runtimes}} {{$name}}{{end}}'
fi
section containers
for runtime in docker podman; do
    has $runtime && within 5 $runtime ps --no-trunc --format '{{.ID}} {{.Names}}' 2>/dev/null
done
section hooks
for hook in nvidia-ctk nvidia-container-runtime habana-container-runtime amd-container-runtime; do
    has $hook && echo $hook
done
for spec in /etc/cdi/* /var/run/cdi/*; do
    [ -f "$spec" ] && echo "$spec"
done

if has nv-fabricmanager; then
    section fabric-manager
    within 5 nv-fabricmanager --version
    # By process, because it also runs in containers and without systemd.
    pgrep -x nv-fabricmanage >/dev/null && section fabric-manager-runs
fi
for switch in /dev/nvidia-nvswitch[0-9]*; do
    [ -e "$switch" ] && section nvswitch
done

section disks
within 5 df -Pk / "$HOME" /tmp /var/lib/docker 2>/dev/null
