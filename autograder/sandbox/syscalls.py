"""Which system calls a worker may make, enforced by seccomp. All others fail."""

import ctypes
import errno
import fcntl
import os
import socket
import struct
import tempfile
import termios

import pyseccomp as seccomp

from autograder.sandbox.privileges import call_prctl

_ALLOWED = """
    read write readv writev pread64 pwrite64 lseek close dup dup2 dup3 pipe pipe2 fsync fdatasync
    stat lstat fstat newfstatat statx access faccessat faccessat2 readlink readlinkat getdents64
    getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat renameat2 ftruncate
    recvfrom sendto getsockname epoll_create1 epoll_ctl epoll_wait epoll_pwait
    poll ppoll select pselect6
    brk mmap munmap mremap mprotect madvise mbind
    futex set_robust_list rseq sched_yield sched_getaffinity getcpu membarrier exit exit_group
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack
    restart_syscall setitimer getitimer alarm pause nanosleep clock_nanosleep
    clock_gettime clock_getres gettimeofday time times getrusage getrlimit getrandom
    getpid gettid getppid getuid geteuid getgid getegid uname sysinfo
"""
_CLONE_THREAD = 0x10000
_SOCKET_TYPE_MASK = 0xF
_PR_SET_SECCOMP, _FILTER_MODE = 22, 2
_OWN_PID = 0x7A5E1F0D
"""Stands for the worker's process id in the compiled filter. No real one is this large."""


def compile_filter() -> bytes:
    """Return the BPF program. The server compiles it once, since that takes longer than a fork."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.EPERM))

    def add_rule(name: str, *conditions: object, action: int = seccomp.ALLOW) -> None:
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) != -1:
            rules.add_rule(action, name, *conditions)

    for name in _ALLOWED.split():
        add_rule(name)
    for name, flags in (("open", 1), ("openat", 2)):
        # Before Linux 6.2, Landlock lets a file that is opened for reading be truncated.
        add_rule(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_TRUNC, 0))
        for mode in (os.O_WRONLY, os.O_RDWR):
            add_rule(name, seccomp.Arg(flags, seccomp.MASKED_EQ, os.O_ACCMODE, mode))
    # Threads, but no processes. The C library falls back to clone, whose flags can be seen.
    add_rule("clone", seccomp.Arg(0, seccomp.MASKED_EQ, _CLONE_THREAD, _CLONE_THREAD))
    # asyncio's event loop wakes itself through a connected pair, which can reach no address.
    is_stream = seccomp.Arg(1, seccomp.MASKED_EQ, _SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    add_rule("socketpair", seccomp.Arg(0, seccomp.EQ, socket.AF_UNIX), is_stream)
    add_rule("clone3", action=seccomp.ERRNO(errno.ENOSYS))
    for name in ("kill", "tgkill"):
        add_rule(name, seccomp.Arg(0, seccomp.EQ, _OWN_PID))
    add_rule("prlimit64", seccomp.Arg(0, seccomp.EQ, 0), seccomp.Arg(2, seccomp.EQ, 0))
    for command in (fcntl.F_GETFD, fcntl.F_SETFD, fcntl.F_GETFL, fcntl.F_DUPFD_CLOEXEC):
        add_rule("fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for command in (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO):
        add_rule("ioctl", seccomp.Arg(1, seccomp.EQ, command))
    with tempfile.TemporaryFile() as file:
        rules.export_bpf(file)
        file.seek(0)
        return file.read()


def load_filter(compiled: bytes) -> None:
    """Apply the result of `compile_filter` to this process. Raises OSError."""
    program = compiled.replace(struct.pack("I", _OWN_PID), struct.pack("I", os.getpid()))
    buffer = ctypes.create_string_buffer(program)
    header = ctypes.create_string_buffer(
        struct.pack("HP", len(program) // 8, ctypes.addressof(buffer))
    )
    call_prctl(_PR_SET_SECCOMP, _FILTER_MODE, ctypes.addressof(header))
