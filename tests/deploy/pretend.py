"""A box whose programs only pretend, so that an upgrade takes milliseconds and can be killed at
each of its steps. test_installer.py and boot/proof.py run the real ones."""

from pathlib import Path

from deploy.box.machine import HOME, Machine

SOUND = {"selftest": (0, "verdict  PASS"), "check": (0, "ok  models  x\nok  board  x")}
FAULTS = {
    "slow": {"selftest": (1, "verdict  FAIL: p99 is 90 ms")},
    "alone": {"check": (1, "ok  models  x\nFAIL  camera  x\nFAIL  broker  x\nok  board  x")},
    "wrong": {"selftest": (1, "actionedge: the model gives [1] on this CPU, not [9]")},
    "segfault": {"selftest": (-11, "")},
    "buggy": {"check": (1, "ok  models  x\nactionedge: internal error")},
    "unready": {"start": (1, "")},
    "crashing": {"show": (0, "signal")},
}
"""How the commands answer for a release of that name."""


class PretendMachine(Machine):
    @classmethod
    def new(cls, root):
        for name, text in {
            "etc/hostname": "raspberrypi\n",
            "sys/firmware/devicetree/base/serial-number": "10000000C0FFEE42\0",
            "boot/firmware/config.txt": "",
            "var/lib/actionedge/gate.sqlite": "spooled",
        }.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text(text)
        (root / "run").mkdir()
        return cls(root)

    def release(self, name):
        folder = self.root / HOME / "releases" / name
        folder.mkdir(parents=True, exist_ok=True)
        (folder / "complete").touch()
        return folder

    @property
    def running(self):
        """Each camera's release."""
        return {path.name: path.read_text() for path in self.root.glob("run/*")}

    @property
    def enabled(self):
        links = self.root.glob("etc/systemd/system/*.wants/actionedge@*")
        return sorted(link.stem.partition("@")[2] for link in links)

    def attempt(self, *command, **_):
        words = [str(word) for word in command]
        with (self.root / "commands").open("a") as log:
            print(*words, file=log)
        current = (self.root / HOME / "current/release").resolve().name
        match words:
            case ["setpriv", *_, program, verb, "--config", _]:
                return (SOUND | FAULTS.get(Path(program).parents[1].name, {}))[verb]
            case ["systemctl", "stop", _]:
                for path in list(self.root.glob("run/*")):
                    path.unlink()
            case ["systemctl", "start", *units]:
                for unit in (unit for unit in units if "@" in unit):
                    (self.root / "run" / Path(unit).stem.partition("@")[2]).write_text(current)
                if "--no-block" not in units:
                    return FAULTS.get(current, {}).get("start", (0, ""))
            case ["systemctl", "show", *_]:
                return FAULTS.get(current, {}).get("show", (0, "success"))
            case ["hostnamectl", _, name]:
                (self.root / "etc/hostname").write_text(name)
        return 0, ""
