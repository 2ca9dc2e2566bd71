"""Runs inside a Python target, before its own code. It announces each write, and changes nothing else: see preload.ts."""

import os
import sys


def _hook(folder):
    import _thread
    import builtins
    import functools
    import io
    import itertools
    import json
    import socket
    import stat
    import time
    import weakref

    real_open, real_write = io.open, os.write
    main_thread = _thread.get_ident()
    numbers = itertools.count(1)
    log = os.path.join(folder, "log")

    def has(name):
        return os.access(os.path.join(folder, name), os.F_OK)

    def announce(operation, **told):
        """Blocks this thread until the operation may go on."""
        if not has("on"):
            return
        number = "%d_%d" % (os.getpid(), next(numbers))
        told.update(operation=operation, id=number, concurrent=_thread.get_ident() != main_thread)
        try:
            descriptor = os.open(log, os.O_WRONLY | os.O_APPEND)
            try:
                real_write(descriptor, (json.dumps(told) + "\n").encode())
            finally:
                os.close(descriptor)
        except OSError:
            return
        for turn in itertools.count():
            if has("go-" + number) or not has("on"):
                return
            time.sleep(0.0003 if turn < 10 else 0.002)

    def absolute(path):
        return os.path.abspath(os.fsdecode(path))

    def announce_file(operation, file, folder_descriptor=None):
        if not has("on"):
            return
        try:
            if isinstance(file, int):
                stats = os.fstat(file)
                if stat.S_ISREG(stats.st_mode):
                    announce(operation, inode=str(stats.st_ino))
            elif folder_descriptor is not None and folder_descriptor >= 0 and not os.path.isabs(file):
                announce(operation, inode=str(os.fstat(folder_descriptor).st_ino), name=os.fsdecode(file))
            else:
                announce(operation, name=absolute(file))
        except (OSError, TypeError, ValueError):
            pass

    def opening(file, _mode, flags):
        if not isinstance(file, int) and flags & (os.O_CREAT | os.O_TRUNC):
            announce_file("open", file)

    addresses = weakref.WeakKeyDictionary()

    def connecting(connection, address):
        if isinstance(connection, socket.socket):
            addresses[connection] = "%s:%s" % address[:2] if isinstance(address, tuple) else str(address)

    # Python tells of these before it does them, whichever function they are reached through.
    audited = {
        "open": opening,
        "os.truncate": lambda file, _length: announce_file("truncate", file),
        "os.rename": lambda old, new, *_: announce("rename", name=absolute(old), to=absolute(new)),
        "os.remove": lambda file, inside: announce_file("remove", file, inside),
        "os.rmdir": lambda file, inside: announce_file("remove", file, inside),
        "os.mkdir": lambda file, _mode, inside: announce_file("mkdir", file, inside),
        "os.symlink": lambda _old, new, inside: announce_file("link", new, inside),
        "os.link": lambda _old, new, _from, inside: announce_file("link", new, inside),
        "socket.connect": connecting,
    }

    def audit(event, arguments):
        if event in audited:
            try:
                audited[event](*arguments)
            except (OSError, TypeError, ValueError):
                pass

    sys.addaudithook(audit)

    def before(holder, name, act):
        original = getattr(holder, name, None)
        if original is None:
            return

        @functools.wraps(original)
        def hooked(*arguments, **named):
            if arguments:
                act(arguments[0])
            return original(*arguments, **named)

        setattr(holder, name, hooked if isinstance(holder, type) else _Unbound(hooked, holder))

    for name in ("write", "writev", "pwrite", "sendfile"):
        before(os, name, lambda descriptor: announce_file("write", descriptor))
    # Only connections that the target opened. Its own clients' are where its replies go.
    for name in ("send", "sendall", "sendmsg"):
        before(socket.socket, name, lambda self: self in addresses and announce("send", name=addresses[self]))

    class FileIO(io.FileIO):
        """A file's bytes reach the system here, and not where the target calls write()."""

        def write(self, data):
            announce_file("write", self.fileno())
            return super().write(data)

        def truncate(self, size=None):
            announce_file("truncate", self.fileno())
            return super().truncate(size)

    @functools.wraps(real_open)
    def open_file(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, closefd=True, opener=None):
        letters = "".join(sorted(mode)) if isinstance(mode, str) else ""
        raw_mode = letters.replace("b", "", 1).replace("t", "", 1)
        binary = "b" in letters
        # Whatever only reads, is unusual or is a mistake is left to Python.
        usual = buffering != 0 if not binary else buffering != 1 and (encoding, errors, newline) == (None,) * 3
        if raw_mode not in ("w", "a", "x", "+w", "+a", "+x", "+r") or (binary and "t" in letters) or not usual:
            return real_open(file, mode, buffering, encoding, errors, newline, closefd, opener)
        opened = raw = FileIO(file if isinstance(file, int) else os.fspath(file), raw_mode[::-1], closefd, opener)
        try:
            if buffering == 0:
                return raw
            size = buffering if buffering > 1 else io.DEFAULT_BUFFER_SIZE
            opened = (io.BufferedRandom if "+" in mode else io.BufferedWriter)(raw, size)
            if not binary:
                opened = io.TextIOWrapper(opened, encoding, errors, newline, buffering == 1 or raw.isatty())
                opened.mode = mode
            return opened
        except BaseException:
            opened.close()
            raise

    builtins.open = io.open = _Unbound(open_file, io)

    _hook_sqlite(announce, lambda: has("on"))


def _hook_sqlite(announce, is_watched):
    """Subclasses announce statements. SQLite's trace callback would swallow what a signal's handler raises in it."""
    import functools

    try:
        import _sqlite3
    except ImportError:
        return

    def running(statement):
        announce("run", name="".join(str(statement).replace(";", " ").split()[:1]).upper()[:10])

    class Cursor(_sqlite3.Cursor):
        def execute(self, statement, *values):
            running(statement)
            return super().execute(statement, *values)

        def executemany(self, statement, *values):
            running(statement)
            return super().executemany(statement, *values)

        def executescript(self, script):
            """Only the callback sees a script's statements, so what is raised in it is kept and raised afterwards."""
            if not is_watched() or getattr(self.connection, "_is_traced", True):
                return super().executescript(script)
            raised = []

            def in_script(statement):
                try:
                    running(statement)
                except BaseException as error:
                    raised.append(error)
                    self.connection.interrupt()

            _sqlite3.Connection.set_trace_callback(self.connection, in_script)
            try:
                return super().executescript(script)
            finally:
                _sqlite3.Connection.set_trace_callback(self.connection, None)
                if raised:
                    raise raised[0]

    class Connection(_sqlite3.Connection):
        _is_traced = False

        def set_trace_callback(self, trace_callback):
            self._is_traced = trace_callback is not None
            super().set_trace_callback(trace_callback)

        def cursor(self, factory=_sqlite3.Cursor):
            return super().cursor(hooked(factory, Cursor))

        def execute(self, *arguments):
            return super().cursor(Cursor).execute(*arguments)

        def executemany(self, *arguments):
            return super().cursor(Cursor).executemany(*arguments)

        def executescript(self, script):
            return super().cursor(Cursor).executescript(script)

        def commit(self):
            running("COMMIT")
            super().commit()

        def __exit__(self, kind, *error):
            running("ROLLBACK" if kind else "COMMIT")
            return super().__exit__(kind, *error)

    for ours in (Cursor, Connection):
        ours.__module__, ours.__qualname__ = "sqlite3", ours.__name__

    def hooked(theirs, ours):
        """A class of the target's own is left as it is: one made from it would run its __init_subclass__."""
        return ours if theirs is ours.__base__ else theirs

    real_connect = _sqlite3.connect

    @functools.wraps(real_connect)
    def connect(*arguments, **named):
        announce("run", name="connect()")
        # The sixth is the factory.
        if len(arguments) > 5:
            arguments = (*arguments[:5], hooked(arguments[5], Connection), *arguments[6:])
        else:
            named["factory"] = hooked(named.get("factory", _sqlite3.Connection), Connection)
        return real_connect(*arguments, **named)

    _sqlite3.connect = _Unbound(connect, _sqlite3)


class _Unbound:
    """Like a built-in function, it does not become a method when it is kept in a class, and is copied by its name."""

    def __init__(self, function, module):
        self._function = function
        self.__module__ = module.__name__
        self.__doc__ = function.__doc__
        self.__wrapped__ = function
        self.__name__ = self.__qualname__ = function.__name__

    def __call__(self, *arguments, **named):
        return self._function(*arguments, **named)

    def __reduce__(self):
        return self.__name__


def _load_the_hidden_one():
    """This file stands before any sitecustomize that the system or the target has."""
    here = os.path.dirname(__file__)
    sys.path[:] = [entry for entry in sys.path if entry != here]
    ours = sys.modules.pop("sitecustomize")
    try:
        import sitecustomize  # noqa: F401
    except ImportError:
        pass
    finally:
        sys.modules.setdefault("sitecustomize", ours)


if os.environ.get("SHAKEDOWN_TRACE") and hasattr(sys, "addaudithook"):
    _hook(os.environ["SHAKEDOWN_TRACE"])
_load_the_hidden_one()
