"""A private certificate authority, made as people make one."""

import subprocess

from tests.support.needs import program


def issue(folder, name, authority=None, names="IP:127.0.0.1"):
    """Writes NAME.crt and NAME.key."""
    request = f"req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN={name}"
    request += f" -keyout {name}.key -out {name}.crt"
    if authority:
        request += f" -CA {authority}.crt -CAkey {authority}.key -addext subjectAltName={names}"
        request += " -addext basicConstraints=CA:FALSE"
    subprocess.run(
        [program("openssl"), *request.split()], cwd=folder, capture_output=True, check=True
    )
    return folder / f"{name}.crt"
