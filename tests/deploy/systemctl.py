#!/usr/bin/python3
"""Stands in for systemctl where systemd is not running: starts a camera's unit as its file says,
as its user, and waits for READY=1."""

import configparser
import os
import socket
import subprocess
import sys

verb, *_, unit = sys.argv[1], *sys.argv[1:]
if verb == "show":
    print("success")
if verb == "start" and "@" in unit:
    file = configparser.ConfigParser(interpolation=None)
    file.read("/etc/systemd/system/actionedge@.service")
    camera = unit.removesuffix(".service").partition("@")[2]
    command = file["Service"]["ExecStart"].replace("%i", camera).split()
    listener = socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM)
    listener.bind(f"\0{os.getpid()}")
    listener.settimeout(60)
    environment = {"NOTIFY_SOCKET": f"@{os.getpid()}", "STATE_DIRECTORY": "/var/lib/actionedge"}
    user = file["Service"]["User"]
    service = subprocess.Popen(command, user=user, group=user, extra_groups=[], env=environment)
    ready = b"READY=1" in listener.recv(200)
    service.kill()
    sys.exit(not ready)
