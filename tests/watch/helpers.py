import subprocess

AGENT = """
import subprocess, sys

def hook(name):
    command = f"sh -c 'gitthreads hook {name} || true'"
    subprocess.run(command, shell=True, input=b"{}", stdout=subprocess.DEVNULL)

print("ready", flush=True)
for line in sys.stdin:
    word = line.strip()
    if word == "nested":
        subprocess.run([sys.executable, __file__], input=b"work\\nrest\\n", capture_output=True)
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
