#!/bin/sh
# debian.sh SUITE FOLDER: an arm64 Debian with the parts of Raspberry Pi OS that the set-up meets,
# less python3-venv, as FOLDER/root.tar. Run it through with_arm.sh.
set -eu
suite=$1 folder=$2

packages=linux-image-cloud-arm64,initramfs-tools,systemd-sysv,systemd-timesyncd,udev,dbus
packages=$packages,network-manager,openssh-server,sudo,python3,tzdata,e2fsprogs,dosfstools,procps
[ "$suite" = bookworm ] || packages=$packages,cloud-init,netplan.io

mmdebstrap --arch=arm64 --variant=apt --skip=check/qemu --include="$packages" \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --setup-hook='mkdir -p "$1/etc/initramfs-tools/conf.d"' \
    --setup-hook='echo RESUME=none >"$1/etc/initramfs-tools/conf.d/resume"' \
    --customize-hook='chroot "$1" systemctl disable ssh' \
    --customize-hook='rm "$1"/etc/ssh/ssh_host_*' \
    --format=tar "$suite" "$folder/root.part"
mv "$folder/root.part" "$folder/root.tar"
