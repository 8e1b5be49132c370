"""What the computer says about itself. None means that it does not tell."""

import ctypes
import platform
import re
import subprocess
from contextlib import suppress
from pathlib import Path

SYS = Path("/sys")
_PI_FLAGS = ("under-voltage", "frequency capped", "throttled", "soft temperature limit")
_PI_EARLIER_SHIFT = 16
_TIME_ERROR = 5


def model() -> str:
    return _read(SYS / "firmware/devicetree/base/model") or f"{platform.machine()} computer"


def temperature_c() -> float | None:
    readings = [_read(path) for path in SYS.glob("class/thermal/thermal_zone*/temp")]
    return max((round(int(text) / 1000, 1) for text in readings if text.isdigit()), default=None)


def throttling() -> list[str] | None:
    """What slows a Raspberry Pi or a Jetson now, or has done so since it was switched on."""
    if (bits := _pi_throttling_bits()) is not None:
        return [
            flag if bits >> bit & 1 else f"{flag} earlier"
            for bit, flag in enumerate(_PI_FLAGS)
            if (bits | bits >> _PI_EARLIER_SHIFT) >> bit & 1
        ]
    if counters := [_read(path) for path in SYS.glob("class/hwmon/hwmon*/oc[123]_event_cnt")]:
        return ["over-current earlier"] if set(counters) - {"0", ""} else []
    return None


def clock_synced() -> bool | None:
    """Asks the kernel, which every NTP client informs. A zeroed request changes nothing."""
    adjtimex = getattr(ctypes.CDLL(None), "adjtimex", None)
    state = adjtimex(ctypes.create_string_buffer(256)) if adjtimex else -1
    return None if state < 0 else state != _TIME_ERROR


def _pi_throttling_bits() -> int | None:
    with suppress(OSError, subprocess.TimeoutExpired):
        said = subprocess.run(["vcgencmd", "get_throttled"], capture_output=True, timeout=1).stdout
        if found := re.match(rb"throttled=0x([0-9a-f]+)", said):
            return int(found[1], 16)
    return None


def _read(path: Path) -> str:
    try:
        with path.open("rb", buffering=0) as file:  # a sleeping sensor gives None, not bytes
            return (file.read(200) or b"").decode(errors="replace").strip("\0\n ")
    except OSError:
        return ""
