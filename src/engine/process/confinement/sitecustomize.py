"""Runs inside a Python target that no namespace confines, before its own code.

It refuses writes outside the scratch folders, and the machine's sockets: see guard-hooks.ts.
"""

import errno
import os
import sys

_LOG = os.environ.get("SHAKEDOWN_REFUSED")
_WRITABLE = [folder for folder in os.environ.get("SHAKEDOWN_WRITABLE", "").split(os.pathsep) if folder]
_WRITING = os.O_WRONLY | os.O_RDWR | os.O_CREAT | os.O_TRUNC

# For each audit event, the arguments that are paths which it changes. Of these, it acts on a link itself.
_ON_ENTRIES = {"os.remove": (0,), "os.rmdir": (0,), "os.rename": (0, 1), "os.link": (0, 1), "os.symlink": (1,)}
_ON_FILES = ("os.truncate", "os.chmod", "os.chown", "os.utime", "shutil.rmtree")


def _check(given, of_entry=False):
    if given is None or isinstance(given, int):
        return
    path = os.path.abspath(os.fsdecode(given))
    if path.startswith(("/dev/", "/proc/self/fd/")) and not path.startswith("/dev/shm/"):
        return
    folder, name = os.path.split(path)
    real = os.path.join(os.path.realpath(folder), name) if of_entry else os.path.realpath(path)
    if any(real == allowed or real.startswith(allowed + os.sep) for allowed in _WRITABLE):
        return
    with open(_LOG, "a", encoding="utf-8") as log:
        log.write(real + "\n")
    raise PermissionError(errno.EACCES, "Refused by Shakedown", path)


def _guard(event, arguments):
    if event == "open":
        if arguments[2] & _WRITING:
            _check(arguments[0])
    elif event in _ON_ENTRIES:
        # shutil.rmtree names each entry from an open folder, and has been checked as a whole.
        if event not in ("os.remove", "os.rmdir") or arguments[1] in (None, -1):
            for place in _ON_ENTRIES[event]:
                _check(arguments[place], of_entry=True)
    elif event in _ON_FILES or (event == "os.mkdir" and not os.path.exists(arguments[0])):
        _check(arguments[0])
    elif event == "sqlite3.connect":
        name = os.fsdecode(arguments[0])
        if name and ":memory:" not in name and "mode=ro" not in name and "mode=memory" not in name:
            _check(name[5:].split("?")[0] if name.startswith("file:") else name)
    elif event == "socket.connect" and isinstance(arguments[1], str) and "\0" not in arguments[1]:
        _check(arguments[1])


def _load_the_hidden_one():
    """This file stands before any other sitecustomize of ours, the system's or the target's."""
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if _LOG:
    sys.addaudithook(_guard)
_load_the_hidden_one()
