"""Runs the tools that a user of the packages would."""

import subprocess


def run(*command, **options):
    return subprocess.check_output([str(each) for each in command], text=True, **options)
