# shellcheck shell=sh disable=SC2154
if [ -n "$has_nvlink5" ]; then
    # Those switches are reached through an InfiniBand bridge, and have a subnet manager.
    modprobe -a mlx5_ib ib_umad || true
    if ! grep -qs SW_MNG /sys/class/infiniband/*/device/vpd; then
        echo 'No bridge to the NVSwitches is here, so the fabric is left to the host of this virtual machine'
        exit
    fi
    apt_get install --no-install-recommends nvlsm infiniband-diags
    mkdir -p /etc/modules-load.d
    echo ib_umad >/etc/modules-load.d/rackglass-nvlsm.conf
fi
# It must be of the driver's very version; from branch 620 on, only its library. Its package was renamed with 580.
version=$(nvidia-smi --query-gpu=driver_version --format=csv,noheader | tail -n 1)
branch=${version%%.*}
package=nvidia-fabricmanager
[ "$branch" -ge 580 ] || package=$package-$branch
if [ "$branch" -ge 620 ]; then
    apt_get install --allow-downgrades nvidia-fabricmanager-direct "libnvidia-fmdrv1=$version-*"
elif ! nv-fabricmanager --version 2>/dev/null | grep -qF "$version"; then
    apt_get install --allow-downgrades "$package=$version-*"
fi
systemctl enable --now nvidia-fabricmanager
