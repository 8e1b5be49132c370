"""A disk image with the partitions and the boot files of Raspberry Pi OS."""

import subprocess

from deploy.disk import Disk
from tests.support.needs import ROOT, program

CMDLINE = "console=ttyAMA0 root=PARTUUID=0a1b2c3d-02 rootfstype=ext4 fsck.repair=yes rootwait"
START_MIB = 8
WITH_ARM = ROOT / "tests/deploy/with_arm.sh"


def call(name, *arguments, **options):
    command = [program(name), *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def write_image(path, root, boot_files=None, boot_mib=512, root_mib=8):
    program("mcopy")
    with path.open("wb") as file:
        file.truncate((START_MIB + boot_mib + root_mib) * 2**20)
    table = f"label-id: 0x0a1b2c3d\n{START_MIB}MiB,{boot_mib}MiB,c\n{START_MIB + boot_mib}MiB,,83\n"
    call("sfdisk", path, input=table)
    fat = "-F32", "-s1", "-nbootfs", f"--offset={START_MIB * 2048}"
    call("mkfs.vfat", *fat, path, boot_mib * 1024)
    offset = f"offset={(START_MIB + boot_mib) * 2**20}"
    call("mkfs.ext4", "-F", "-L", "rootfs", "-E", offset, "-d", root, path, f"{root_mib}M")
    put(path, {"cmdline.txt": f"{CMDLINE}\n", "config.txt": "[pi5]\n"} | (boot_files or {}))
    return path


def put(image, files):
    """Leaves files on the boot partition, as Imager or a technician does."""
    folder = image.with_suffix(".files")
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    Disk(image).copy_to_boot(folder)
    for name in files:
        (folder / name).unlink()
    folder.rmdir()


def customise_as_imager(image, init_format, script):
    """The files that Raspberry Pi Imager writes, and what it adds to cmdline.txt."""
    cmdline = Disk(image).read_boot("cmdline.txt").strip()
    if init_format == "systemd":
        cmdline += " systemd.run=/boot/firstrun.sh systemd.run_success_action=reboot"
        cmdline += " systemd.unit=kernel-command-line.target"
        # As Raspberry Pi OS's initramfs then amends both.
        cmdline = cmdline.replace("/boot/", "/boot/firmware/")
        tidy = "cd /boot/firmware; rm firstrun.sh; sed -i 's/ systemd[.][^ ]*//g' cmdline.txt"
        put(image, {"cmdline.txt": cmdline, "firstrun.sh": f"#!/bin/sh\n{script}\n{tidy}\n"})
    else:
        files = {"user-data": f"#cloud-config\nruncmd: [{script!r}]\n"}
        files |= {"meta-data": "instance-id: imager\n"}
        put(image, files | {"cmdline.txt": f"{cmdline} ds=nocloud;i=imager"})
