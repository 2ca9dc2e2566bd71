"""Runs inside a Python target, before its own code.

For the clients that ignore HTTPS_PROXY or SSL_CERT_FILE, it sends every connection to the stand-in, and trusts its
certificates: see environment.ts. Each module is changed only once the target has imported it.
"""

import os
import sys

_PORT = int(os.environ.get("SHAKEDOWN_UPSTREAM_PORT") or 0)
_DIRECT = set(os.environ.get("SHAKEDOWN_UPSTREAM_DIRECT", "").split(","))


def _is_loopback(host):
    return host in ("", "localhost", "0.0.0.0", "::", "::1") or host.startswith(("127.", "::ffff:127."))


def _listens_here(port):
    """In a network of the target's own, whatever listens is its own or was put there for it."""
    for table in filter(os.path.exists, ("/proc/net/tcp", "/proc/net/tcp6")):
        with open(table) as rows:
            if any(row[1].endswith(":%04X" % port) and row[3] == "0A" for row in map(str.split, rows)):
                return True
    return False


def _text(host):
    return host.decode() if isinstance(host, bytes) else host or ""


def _patch_socket(socket):
    resolve, listen = socket.getaddrinfo, socket.socket.listen

    def getaddrinfo(host, port, family=0, type=0, proto=0, flags=0):
        name = _text(host)
        is_address = ":" in name or name.replace(".", "").isdigit()
        if is_address or _is_loopback(name) or name == socket.gethostname():
            return resolve(host, port, family, type, proto, flags)
        return resolve("127.0.0.1", _PORT, socket.AF_INET, type, proto)

    def destination(self, address):
        if self.family not in (socket.AF_INET, socket.AF_INET6) or self.type != socket.SOCK_STREAM:
            return address
        host, port = _text(address[0]), address[1]
        if _is_loopback(host) and (str(port) in _DIRECT or ("listening" in _DIRECT and _listens_here(port))):
            return address
        return ("127.0.0.1" if self.family == socket.AF_INET else "::ffff:127.0.0.1", _PORT)

    def redirected(connect):
        return lambda self, address: connect(self, destination(self, address))

    def listen_and_note(self, *backlog):
        listen(self, *backlog)
        if self.family in (socket.AF_INET, socket.AF_INET6):
            _DIRECT.add(str(self.getsockname()[1]))

    socket.getaddrinfo = getaddrinfo
    socket.socket.connect = redirected(socket.socket.connect)
    socket.socket.connect_ex = redirected(socket.socket.connect_ex)
    socket.socket.listen = listen_and_note


def _patch_ssl(ssl):
    load, authority = ssl.SSLContext.load_verify_locations, os.environ["SHAKEDOWN_UPSTREAM_CA"]

    def trusting(wrap):
        def wrapper(self, *arguments, **named):
            load(self, authority)
            return wrap(self, *arguments, **named)

        return wrapper

    ssl.SSLContext.wrap_socket = trusting(ssl.SSLContext.wrap_socket)
    ssl.SSLContext.wrap_bio = trusting(ssl.SSLContext.wrap_bio)


def _patch_aiohttp(aiohttp):
    """With aiodns or uvloop it resolves and connects in native code, so it is made to use the proxy."""
    start = aiohttp.ClientSession.__init__

    def __init__(self, *arguments, **named):
        start(self, *arguments, **dict(named, trust_env=True))

    aiohttp.ClientSession.__init__ = __init__


class _AfterImport:
    def __init__(self, patches):
        self._patches = patches

    def find_spec(self, name, path=None, target=None):
        if name not in self._patches:
            return None
        finders = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in finders)), None)
        if spec and spec.loader:
            run = spec.loader.exec_module

            def exec_module(module):
                run(module)
                if module.__name__ in self._patches:
                    self._patches.pop(module.__name__)(module)

            spec.loader.exec_module = exec_module
        return spec


def _load_the_hidden_one():
    """This file stands before any sitecustomize that the tracer, the system or the target has."""
    sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if _PORT:
    _patches = {"socket": _patch_socket, "ssl": _patch_ssl, "aiohttp": _patch_aiohttp}
    for _name in [name for name in _patches if name in sys.modules]:
        _patches.pop(_name)(sys.modules[_name])
    sys.meta_path.insert(0, _AfterImport(_patches))
_load_the_hidden_one()
