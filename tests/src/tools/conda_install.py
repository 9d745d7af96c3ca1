"""conda_install.py PREFIX [--no-deps] NAME=VERSION...: installs from conda-forge."""

import asyncio
import os
import sys

import rattler


async def install(prefix: str, words: list[str]) -> None:
    specs = [word for word in words if word != "--no-deps"]
    host = rattler.VirtualPackage.detect()
    records = await rattler.solve(["conda-forge"], specs, virtual_packages=host)
    if "--no-deps" in words:
        names = {spec.partition("=")[0] for spec in specs}
        records = [record for record in records if record.name.normalized in names]
    await rattler.install(records, prefix, show_progress=False)


asyncio.run(install(sys.argv[1], sys.argv[2:]))
# The library's worker threads can crash the interpreter while it shuts down.
os._exit(0)
