"""Real servers for the tests, each on loopback ports and with a folder of its own."""

import contextlib
import email.utils
import hmac
import http.client
import os
import pwd
import secrets
import shutil
import signal
import socket
import subprocess
import tempfile
from base64 import b64encode
from pathlib import Path

from support.program import CACHE, lacking, wait_until


def free_ports(count):
    """They are below the kernel's own range, so no client takes one while its server is down."""
    ports = set()
    while len(ports) < count:
        port = 12000 + secrets.randbelow(20000)
        with socket.socket() as probe, contextlib.suppress(OSError):
            probe.bind(("127.0.0.1", port))
            ports.add(port)
    return list(ports)


class Service:
    """`with` starts it, and at the end stops it and deletes its data."""

    def __init__(self):
        # Not under pytest's folder, which only this user can enter.
        self.folder = Path(tempfile.mkdtemp(prefix="assay-service-"))
        self.process = None

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.close()
            raise
        return self

    def __exit__(self, *_):
        self.close()

    def close(self):
        self.stop()
        shutil.rmtree(self.folder)

    def restart(self):
        self.stop()
        self.start()

    def _launch(self, command, is_ready, **options):
        log = self.folder / "log"
        with log.open("a") as out:
            self.process = subprocess.Popen(
                command, cwd=self.folder, stdout=out, stderr=out, **options
            )

        def has_started():
            assert self.process.poll() is None, log.read_text()[-4000:]
            return is_ready()

        wait_until(has_started, 120)

    def _end(self, how):
        if self.process:
            self.process.send_signal(how)
            self.process.wait(60)


class Postgres(Service):
    def __init__(self, *settings):
        self.settings = settings
        servers = list(Path("/usr/lib/postgresql").glob("*/bin/postgres"))
        if not servers:
            lacking("PostgreSQL")
        super().__init__()
        self.bin = max(servers, key=lambda server: float(server.parts[-3])).parent
        (self.port,) = free_ports(1)
        self.password = secrets.token_hex(8)
        self.account = {}
        if os.geteuid() == 0:
            user = pwd.getpwnam("nobody")
            os.chown(self.folder, user.pw_uid, user.pw_gid)
            self.account = {"user": user.pw_uid, "group": user.pw_gid, "extra_groups": []}

    def start(self):
        if not (self.folder / "data").exists():
            (self.folder / "password").write_text(self.password)
            (self.folder / "password").chmod(0o644)
            options = "-D data -U assay -A scram-sha-256 --pwfile password -E UTF8 --no-locale -N"
            subprocess.run(
                [self.bin / "initdb", *options.split()],
                cwd=self.folder,
                stdout=subprocess.DEVNULL,
                check=True,
                **self.account,
            )
        address = ["-h", "127.0.0.1", "-p", str(self.port)]
        self._launch(
            [self.bin / "postgres", "-D", "data", "-k", "", *address, *self.settings],
            lambda: subprocess.run([self.bin / "pg_isready", "-q", *address]).returncode == 0,
            **self.account,
        )

    def stop(self):
        """As in a crash: there is no checkpoint, and the next start recovers from the log."""
        self._end(signal.SIGQUIT)

    def fresh_database(self):
        """The URL of a new, empty database."""
        name = f"test_{secrets.token_hex(6)}"
        server = f"postgres://assay:{self.password}@127.0.0.1:{self.port}"
        create = [self.bin / "psql", "-Xq", f"{server}/postgres", "-c", f"CREATE DATABASE {name}"]
        subprocess.run(create, check=True)
        return f"{server}/{name}"


class Seaweed(Service):
    """An S3 server with one bucket. `keys` are the environment variables that a client needs."""

    bucket = "assay"

    def __init__(self):
        self.program = CACHE / "conda" / "seaweedfs" / "bin" / "weed"
        if not self.program.exists():
            lacking("SeaweedFS, which ./dev test installs if there is micromamba")
        super().__init__()
        parts = ["master", "volume", "filer", "s3"]
        names = [f"{part}.{kind}" for part in parts for kind in ("port", "port.grpc")]
        self.ports = dict(zip(names, free_ports(len(names)), strict=True))
        self.endpoint = f"http://127.0.0.1:{self.ports['s3.port']}"
        self.keys = {"AWS_ACCESS_KEY_ID": "assay", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(8)}

    def start(self):
        options = (
            "server -s3 -dir=. -ip=127.0.0.1 -ip.bind=127.0.0.1 -master.telemetry=false "
            "-volume.max=0 -master.volumeSizeLimitMB=64 -s3.port.iceberg=0"
        )
        ports = [f"-{name}={port}" for name, port in self.ports.items()]
        self._launch([self.program, *options.split(), *ports], self._is_ready, env=self.keys)

    def kill(self):
        self._end(signal.SIGKILL)
        for port in self.ports.values():
            for leftover in Path("/tmp").glob(f"seaweedfs-*-{port}.sock"):
                leftover.unlink()

    # It takes 20 seconds to stop in good order.
    stop = kill

    def _is_ready(self):
        """It answers some 15 seconds before it can store, so this waits for a write."""
        try:
            return all(self._put(path) in (200, 409) for path in ("", "/ready"))
        except (OSError, http.client.HTTPException):
            return False

    def _put(self, path):
        """Makes the bucket or an object. Signature Version 2 is the shortest that it takes."""
        target, date = f"/{self.bucket}{path}", email.utils.formatdate(usegmt=True)
        key, secret = self.keys.values()
        signature = hmac.digest(secret.encode(), f"PUT\n\n\n{date}\n{target}".encode(), "sha1")
        headers = {"Date": date, "Authorization": f"AWS {key}:{b64encode(signature).decode()}"}
        connection = http.client.HTTPConnection("127.0.0.1", self.ports["s3.port"], timeout=30)
        with contextlib.closing(connection):
            connection.request("PUT", target, path, headers)
            return connection.getresponse().status
