# shellcheck shell=sh disable=SC2154
! is_installed datacenter-gpu-manager || apt_get purge datacenter-gpu-manager
apt_get install --no-remove --install-recommends "datacenter-gpu-manager-4-cuda$cuda_major" datacenter-gpu-manager-4-proprietary
