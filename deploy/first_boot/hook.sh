#!/bin/sh
# cmdline.txt has systemd run this once. It leaves the work to a unit, which is tried at each boot
# until it succeeds, also after Imager's own script has reset cmdline.txt and rebooted.
set -eu
card=/boot/firmware unit=actionedge-first-boot.service

install -m 644 "$card/actionedge/$unit" /etc/systemd/system/
systemctl enable "$unit"
sync

sed -E 's/ systemd\.run=[^ ]*hook\.sh( systemd\.[^ ]*){4}//' "$card/cmdline.txt" >"$card/cmdline.new"
sync
mv "$card/cmdline.new" "$card/cmdline.txt"
sync

# Imager's script boots to a target of its own, and the reboot that follows starts the unit.
grep -q firstrun.sh /proc/cmdline || systemctl start --no-block "$unit"
