#!/bin/sh
# debian.sh SUITE FOLDER: an arm64 Debian with the parts of Raspberry Pi OS that the set-up meets,
# less python3-venv, as FOLDER/root.tar. Run as root, under `unshare --mount`.
set -eu
suite=$1 folder=$2

# Runs arm64 programs for as long as this mount lasts.
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
[ -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ] ||
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
export QEMU_CPU=cortex-a72

packages=linux-image-cloud-arm64,initramfs-tools,systemd-sysv,systemd-timesyncd,udev,dbus
packages=$packages,network-manager,openssh-server,sudo,python3,tzdata,e2fsprogs,dosfstools,procps
[ "$suite" = bookworm ] || packages=$packages,cloud-init,netplan.io

mmdebstrap --arch=arm64 --variant=apt --include="$packages" \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --setup-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
    --setup-hook='echo RESUME=none >"$1/etc/initramfs-tools/conf.d/resume"' \
    --customize-hook='chroot "$1" systemctl disable ssh' \
    --customize-hook='rm "$1"/etc/ssh/ssh_host_*' \
    --format=tar "$suite" "$folder/root.part"
mv "$folder/root.part" "$folder/root.tar"
