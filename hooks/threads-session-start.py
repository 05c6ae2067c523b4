#!/usr/bin/env python3
"""Runs `gitthreads hook session-start`. Silent when gitthreads is not installed."""

import os

try:
    from gitthreads.agents.hooks import run_hook
except Exception:  # installed for another Python, as pipx does, or not at all
    os.execv("/bin/sh", ["sh", "-c", "gitthreads hook session-start 2>/dev/null || true"])
run_hook(["session-start"])
