"""Install Python from conda-forge: fetch_python.py VERSION FOLDER. Runs on Ubuntu's Python 3.10."""

import asyncio
import importlib
import sys


async def fetch(version: str, folder: str) -> None:
    rattler = importlib.import_module("rattler")  # which only setup.sh installs
    machine = rattler.VirtualPackage.detect()
    wanted = [f"python={version}", "pip"]
    packages = await rattler.solve(["conda-forge"], wanted, virtual_packages=machine)
    await rattler.install(packages, target_prefix=folder, show_progress=False)


if __name__ == "__main__":
    asyncio.run(fetch(*sys.argv[1:]))
