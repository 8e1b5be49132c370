#!/bin/sh
# with_arm.sh COMMAND...: lets it run arm64 programs, on an emulated Raspberry Pi 4's CPU.
# Run as root, under `unshare --mount`, so that the rule ends with the mount.
set -eu
mount -t binfmt_misc none /proc/sys/fs/binfmt_misc
[ -e /proc/sys/fs/binfmt_misc/qemu-aarch64 ] ||
    cat /usr/lib/binfmt.d/qemu-aarch64.conf >/proc/sys/fs/binfmt_misc/register
QEMU_CPU=cortex-a72 exec "$@"
