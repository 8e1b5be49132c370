"""An emulated Arm board with one core, whose network reaches only a broker on our loopback."""

import shutil
import subprocess
from pathlib import Path

from deploy.disk import Disk
from edge.capture.sources import DEMO_CLIP
from tests.deploy.raspios import WITH_ARM, call, write_image
from tests.support.needs import ROOT, program
from tests.support.process import Process, eventually, free_port

ADDRESS, BROKER, SERIAL = "10.0.2.50", "10.0.2.100", "c0ffee42"
SLOW = 1800
"""Seconds. Far above what anything takes under emulation."""
HERE = Path(__file__).parent
FILES = {
    "etc/hostname": "raspberrypi\n",
    "etc/hosts": "127.0.0.1\tlocalhost\n127.0.1.1\traspberrypi\n",
    "etc/resolv.conf": "",
    "etc/machine-id": f"{SERIAL:1>32}\n",  # this board has no serial number
    "etc/fstab": "PARTUUID=0a1b2c3d-01 /boot/firmware vfat defaults 0 2\n"
    "PARTUUID=0a1b2c3d-02 / ext4 defaults,noatime 0 1\n",
    "etc/modules-load.d/watchdog.conf": "softdog\n",
    # For Debian's own units, which emulation slows. Ours keep their limits.
    "etc/systemd/system.conf.d/slow.conf": "[Manager]\nDefaultTimeoutStartSec=600\n"
    "DefaultDeviceTimeoutSec=600\n",
    "etc/systemd/timesyncd.conf": "[Time]\nFallbackNTP=\n",
    "etc/cloud/cloud.cfg.d/99.cfg": "datasource_list: [NoCloud, None]\n"
    "datasource: {NoCloud: {seedfrom: 'file:///boot/firmware/'}}\n"
    "network: {config: disabled}\nssh_genkeytypes: []\nusers: []\n",
    "etc/systemd/system/cloud-init-main.service.d/card.conf": "[Unit]\n"
    "RequiresMountsFor=/boot/firmware\n",
}


def build_base(suite, cloud_init, folder):
    """The image, kernel and initrd. Debian itself is built once, and kept in .cache."""
    cache = ROOT / ".cache/guest" / suite
    cache.mkdir(parents=True, exist_ok=True)
    if not (cache / "root.tar").exists():
        program("mmdebstrap")
        call("unshare", "--mount", WITH_ARM, HERE / "debian.sh", suite, cache)
    (root := folder / "root").mkdir()
    call("tar", "-xf", cache / "root.tar", "--numeric-owner", "-C", root)
    for name, text in FILES.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).unlink(missing_ok=True)
        (root / name).write_text(text)
    for timer in root.glob("etc/systemd/system/timers.target.wants/*"):
        timer.unlink()
    for name in ("boot/firmware", "opt/camera"):
        (root / name).mkdir()
    shutil.copy(HERE / "camera.py", root / "opt/camera")
    call("ffmpeg", "-i", DEMO_CLIP, "-vf", "fps=8", "-q:v", "4", root / "opt/camera/%04d.jpg")
    for name in ("vmlinuz", "initrd.img"):
        shutil.copy(next(root.glob(f"boot/{name}-*")), folder / name)
    seed = {"user-data": "#cloud-config\n", "meta-data": ""} if cloud_init else {}
    write_image(folder / "base.img", root, seed, root_mib=3000)
    shutil.rmtree(root)
    return folder / "base.img"


class Guest:
    def __init__(self, image, broker_port, key):
        self.image, self._broker_port, self._qemu = image, broker_port, None
        self.login, self._port = "actionedge-admin@127.0.0.1", free_port()
        # An `ssh` that knows the guest, for `make push` too.
        self.bin = image.parent / "bin"
        self.bin.mkdir()
        options = f"-F none -p {self._port} -i {key} -oIdentitiesOnly=yes -oBatchMode=yes"
        options += f" -oUserKnownHostsFile={self.bin}/hosts -oStrictHostKeyChecking=accept-new"
        (self.bin / "ssh").write_text(f'#!/bin/sh\nexec {program("ssh")} {options} "$@"\n')
        (self.bin / "ssh").chmod(0o755)

    def power_on(self):
        """In the firmware's place, reads cmdline.txt. A reboot ends the emulator."""
        network = (
            f"user,id=lan,restrict=on,ipv6=off,hostfwd=tcp:127.0.0.1:{self._port}-{ADDRESS}:22"
        )
        relay = f"{program('socat')} STDIO TCP:127.0.0.1:{self._broker_port}"
        self._qemu = Process(
            *(program("qemu-system-aarch64"), "-M", "virt", "-cpu", "cortex-a72", "-smp", "1"),
            *("-m", "1024", "-no-reboot", "-display", "none"),
            *("-chardev", "file,id=log,path=console.log,append=on", "-serial", "chardev:log"),
            *("-kernel", "vmlinuz", "-initrd", "initrd.img"),
            *("-append", Disk(self.image).read_boot("cmdline.txt").strip()),
            *("-drive", f"file={self.image},format=raw,if=virtio", "-device", "virtio-rng-pci"),
            *("-netdev", f"{network},guestfwd=tcp:{BROKER}:1883-cmd:{relay}"),
            *("-device", "virtio-net-pci,netdev=lan,romfile="),
            cwd=self.image.parent,
        )

    def wait_for_reboot(self):
        assert self._qemu.wait(SLOW) == 0, self._qemu.err
        self.close()
        self.power_on()

    def close(self):
        """Cuts the power."""
        if self._qemu:
            self._qemu.close()
            self._qemu = None

    def attempt(self, line):
        assert self._qemu.popen.poll() is None, self._qemu.err
        command = self.bin / "ssh", "-oConnectTimeout=20", self.login, "sudo sh -e"
        return subprocess.run(command, input=line, capture_output=True, text=True, timeout=SLOW)

    def run(self, line):
        done = self.attempt(line)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout.strip()

    def until(self, line):
        """Waits for the guest to be up, and for the line to succeed."""
        eventually(lambda: not self.attempt(f"until {line}; do sleep 3; done").returncode, SLOW)
