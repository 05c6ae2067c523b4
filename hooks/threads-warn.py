#!/usr/bin/env python3
"""Runs `gitthreads hook warn`. Silent when gitthreads is not installed."""

import os

try:
    from gitthreads.agents.hooks import run_hook
except Exception:  # installed for another Python, as pipx does, or not at all
    os.execv("/bin/sh", ["sh", "-c", "gitthreads hook warn 2>/dev/null || true"])
run_hook(["warn"])
