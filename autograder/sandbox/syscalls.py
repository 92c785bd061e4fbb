"""The system calls that a child may make. This closes what Landlock and a user ID leave open."""

import ctypes
import errno
import fcntl
import os
import socket
import tempfile
import termios
from typing import Any

import pyseccomp as seccomp

ALLOWED = """
    read write readv writev pread64 pwrite64 lseek creat close close_range
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir mkdir mkdirat rmdir unlink unlinkat rename renameat
    renameat2 symlink symlinkat ftruncate fsync fdatasync umask sendfile
    dup dup2 dup3 pipe pipe2 poll ppoll select pselect6 eventfd2
    epoll_create1 epoll_ctl epoll_wait epoll_pwait getsockname getsockopt recvfrom sendto shutdown
    brk mmap munmap mremap mprotect madvise mbind futex membarrier
    clone clone3 fork vfork execve exit exit_group wait4 waitid
    arch_prctl set_tid_address set_robust_list rseq restart_syscall
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigsuspend rt_sigtimedwait sigaltstack pause
    alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_getres gettimeofday time
    getpid getppid gettid getpgrp getpgid getsid getuid geteuid getgid getegid getgroups getresuid
    getresgid getrlimit getrusage times uname sysinfo getrandom getcpu sched_yield sched_getaffinity
"""
# Landlock does not guard these. They report success and do nothing, so that shutil.copy works.
IGNORED = """
    chmod fchmod fchmodat chown fchown lchown fchownat utime utimes futimesat
    setxattr fsetxattr lsetxattr listxattr flistxattr llistxattr
"""
# Leaving the process group would escape the watchdog's count and its kill.
DENIED = "socket connect bind setsid setpgid ptrace truncate link linkat"
SIGNALS = "kill tkill tgkill"
FCNTL_COMMANDS = (
    *(fcntl.F_DUPFD, fcntl.F_DUPFD_CLOEXEC, fcntl.F_GETFD, fcntl.F_SETFD),
    *(fcntl.F_GETFL, fcntl.F_SETFL),
)
IOCTL_REQUESTS = (termios.TCGETS, termios.FIOCLEX, termios.FIONCLEX, termios.FIONBIO)
ACCESS_MODE = 0b11
SOCKET_TYPE_MASK = 0xF
INSTRUCTION_BYTES = 8
BINARY_TREE = 2


class Filter(ctypes.Structure):
    """The kernel's sock_fprog: compiled once in the fork server, and loaded by each child."""

    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))

    def __init__(self, signals_are_scoped: bool) -> None:
        with tempfile.TemporaryFile() as file:
            _rules(signals_are_scoped).export_bpf(file)
            file.seek(0)
            program = file.read()
        super().__init__(len(program) // INSTRUCTION_BYTES, program)


def _rules(signals_are_scoped: bool) -> Any:
    """Anything not listed fails as if the kernel lacked it, which libraries cope with."""
    rules = seccomp.SyscallFilter(seccomp.ERRNO(errno.ENOSYS))
    rules.set_attr(seccomp.Attr.CTL_OPTIMIZE, BINARY_TREE)  # the kernel takes it in faster
    deny = seccomp.ERRNO(errno.EPERM)
    for action, names in (
        (seccomp.ALLOW, ALLOWED),
        (seccomp.ERRNO(0), IGNORED),
        (deny, DENIED),
        (seccomp.ALLOW if signals_are_scoped else deny, SIGNALS),
    ):
        for name in names.split():
            if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
                rules.add_rule(action, name)
    # Before Linux 6.2, Landlock lets a file that may only be read be emptied as it is opened.
    for name, flags in (("open", 1), ("openat", 2)):
        if seccomp.resolve_syscall(seccomp.Arch.NATIVE, name) >= 0:
            for mask, value in (
                (os.O_TRUNC, 0),
                (ACCESS_MODE, os.O_WRONLY),
                (ACCESS_MODE, os.O_RDWR),
            ):
                rules.add_rule(
                    seccomp.ALLOW, name, seccomp.Arg(flags, seccomp.MASKED_EQ, mask, value)
                )
    # Setting a file's times is ignored too, but not setting them to now by the file's name:
    # Path.touch takes success to mean that the file exists, and would not create it.
    by_name, to_now = seccomp.Arg(1, seccomp.NE, 0), seccomp.Arg(2, seccomp.EQ, 0)
    rules.add_rule(deny, "utimensat", by_name, to_now)
    rules.add_rule(seccomp.ERRNO(0), "utimensat", by_name, seccomp.Arg(2, seccomp.NE, 0))
    rules.add_rule(seccomp.ERRNO(0), "utimensat", seccomp.Arg(1, seccomp.EQ, 0))
    for command in FCNTL_COMMANDS:
        rules.add_rule(seccomp.ALLOW, "fcntl", seccomp.Arg(1, seccomp.EQ, command))
    for request in IOCTL_REQUESTS:
        rules.add_rule(seccomp.ALLOW, "ioctl", seccomp.Arg(1, seccomp.EQ, request))
    rules.add_rule(seccomp.ALLOW, "prlimit64", seccomp.Arg(0, seccomp.EQ, 0))
    # One end of a stream pair reaches only the other end; a datagram could be sent anywhere.
    is_stream = seccomp.Arg(1, seccomp.MASKED_EQ, SOCKET_TYPE_MASK, socket.SOCK_STREAM)
    rules.add_rule(seccomp.ALLOW, "socketpair", is_stream)
    return rules
