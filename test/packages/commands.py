"""Runs the tools that a user of the packages would."""

import shutil
import subprocess

from devkit import checkout


def run(*command, **options):
    return subprocess.check_output([str(each) for each in command], text=True, **options)


def copy_checkout(folder):
    """As it is, committed or not."""
    listing = ["git", "ls-files", "--cached", "--others", "--exclude-standard"]
    for name in run(*listing, cwd=checkout.ROOT).splitlines():
        if (checkout.ROOT / name).exists():
            (folder / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(checkout.ROOT / name, folder / name)
