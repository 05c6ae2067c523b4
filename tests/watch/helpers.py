import subprocess

AGENT = """
import os, subprocess, sys, termios, tty

def hook(name):
    command = f"sh -c 'gitthreads hook {name} || true'"
    subprocess.run(command, shell=True, input=b"{}", stdout=subprocess.DEVNULL)

def menu():
    saved = termios.tcgetattr(0)
    tty.setcbreak(0)
    print("\\x1b[?2004hProceed?\\n> Yes\\n  No", flush=True)
    while (keys := os.read(0, 999)).startswith(b"\\x1b[200~"):
        print("ignored a paste", flush=True)
    print("\\x1b[?2004lchose", keys, flush=True)
    termios.tcsetattr(0, termios.TCSANOW, saved)

print("ready", flush=True)
for line in sys.stdin:
    word = line.strip()
    if word == "nested":
        subprocess.run([sys.executable, __file__], input=b"work\\nrest\\n", capture_output=True)
    elif word == "menu":
        menu()
    elif word in ("work", "rest"):
        hook("warn" if word == "work" else "stop")
    print("did", word, flush=True)
"""


def processes_naming(text):
    listing = subprocess.check_output(["ps", "-A", "-ww", "-o", "args="], errors="replace")
    return [line for line in listing.splitlines() if str(text) in line]


def lines_of(path):
    return path.read_text().splitlines() if path.exists() else []


def states(watch):
    return {seat.name: seat for seat in watch.roster()}


def arm_idle(watch, name):
    return watch.arm(name, ["true"], interval="1h", name=name)
