"""The keeper's answers to the system calls that neither Landlock nor a filter can judge.

A call aimed at a process goes ahead if that process is the bot's own: the id is in a register, so
it cannot change after the check. A call aimed at a file never goes ahead, since its path could.
The keeper opens the file, checks where it really is, and makes the change itself.
"""

import ctypes
import errno
import os
import struct

from referee.seats.keeper.family import is_descendant
from referee.seats.keeper.kernel import call
from referee.seats.keeper.orders import Orders

_RECEIVE, _SEND = 0xC0502100, 0xC0182101
_GO_AHEAD = 1
_AT_FDCWD, _AT_SYMLINK_NOFOLLOW = -100, 0x100
_FILE_CALLS = ("chmod", "fchmod", "fchmodat", "utimensat")
_TARGET_COMES_SECOND = ("getpriority", "setpriority", "ioprio_get", "ioprio_set")


def answer(listener: int, orders: Orders) -> None:
    request = ctypes.create_string_buffer(80)
    try:
        call("ioctl", listener, _RECEIVE, request)
    except OSError:
        return  # The caller was interrupted, or has ended.
    ticket, caller, _, number, _, _, *arguments = struct.unpack("QIIiIQ6Q", request)
    name, failure, flags = orders.supervised[number], 0, 0
    try:
        if name in _FILE_CALLS:
            _change_file(name, caller, arguments, orders.writable)
        elif _is_own_process(name, arguments):
            flags = _GO_AHEAD
        else:
            failure = errno.EPERM
    except OSError as error:
        failure = error.errno or errno.EPERM
    except OverflowError:
        failure = errno.EFAULT
    try:
        call("ioctl", listener, _SEND, struct.pack("QqiI", ticket, 0, -failure, flags))
    except OSError:
        return


def _is_own_process(name: str, arguments: list[int]) -> bool:
    target = _signed(arguments[name in _TARGET_COMES_SECOND])
    if name == "kill" and target < -1:
        target = -target  # A group, which goes by its leader.
    if target > 0 and not os.path.exists(f"/proc/{target}"):
        raise OSError(errno.ESRCH, "no such process")
    return target > 0 and is_descendant(target)


def _change_file(name: str, caller: int, arguments: list[int], writable: tuple[str, ...]) -> None:
    if name == "chmod":
        arguments = [_AT_FDCWD, *arguments]
    elif name == "fchmod":
        arguments = [arguments[0], 0, arguments[1]]
    start, address, value = _signed(arguments[0]), arguments[1], arguments[2]
    path = f"/proc/{caller}/cwd" if start == _AT_FDCWD else f"/proc/{caller}/fd/{start}"
    flags = os.O_PATH
    if address and (given := os.fsdecode(_peek(caller, address, 4096).partition(b"\0")[0])):
        path = os.path.join(path, given.replace("/proc/self/", f"/proc/{caller}/", 1))
        if name == "utimensat" and arguments[3] & _AT_SYMLINK_NOFOLLOW:
            flags |= os.O_NOFOLLOW
    file = os.open(path, flags)
    try:
        held = f"/proc/self/fd/{file}"
        if not f"{os.readlink(held)}/".startswith(tuple(f"{place}/" for place in writable)):
            raise OSError(errno.EPERM, "not the bot's file")
        if name == "utimensat":
            times = _peek(caller, value, 32).ljust(32, b"\xff") if value else None
            call("utimensat", _AT_FDCWD, held.encode(), times, 0)
        else:
            os.chmod(held, value & 0o777)  # Never set-user-id.
    finally:
        os.close(file)


def _peek(caller: int, address: int, size: int) -> bytes:
    with open(f"/proc/{caller}/mem", "rb", buffering=0) as memory:
        return os.pread(memory.fileno(), size, address)


def _signed(register: int) -> int:
    return ctypes.c_int(register).value
