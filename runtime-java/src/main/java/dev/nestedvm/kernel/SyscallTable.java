package dev.nestedvm.kernel;

/**
 * Every system call of MIPS o32 Linux: who serves it, how it is traced, and how it differs. The
 * compatibility page and the translator's warnings come from {@link #main}.
 */
public final class SyscallTable {
  private static final int FIRST = 4000;
  private static final int COUNT = 470;

  /** Filled on demand, which keeps start-up short. Rows are immutable, so a race is harmless. */
  private static final Syscall[] ROWS = new Syscall[COUNT];

  private static final String UNPROTECTED = "protection is not enforced";
  private static final String SHARED =
      "shared mappings are copies kept in step within the JVM; " + UNPROTECTED;
  private static final String RUN_TIME = "CPU time is the time not spent waiting";
  private static final String SAME_IDS = "ids cannot change";
  private static final String LIMITS =
      "only RLIMIT_NOFILE and RLIMIT_STACK can change; the second sizes new glibc threads alone";
  private static final String LOCKS =
      "no leases, seals or SIGIO; a host process's lock shows as a write lock";
  private static final String OWN_PROCESSES = "reaches only the instance's own processes";
  private static final String OPEN_FILES = "syncs the files that the instance has open";
  private static final String NO_LOCKING = "always EPERM";
  private static final String NO_DEVICES = "regular files and FIFOs, otherwise EPERM";
  private static final String SOCKET_OPTIONS = "the options that Java has, and time-outs";
  private static final String MESSAGES = "no out-of-band data; SCM_RIGHTS only within an instance";
  private static final String FUTEXES = "no priority inheritance or FUTEX_WAKE_OP";
  private static final String FAKE_SCHEDULER = "one processor and one policy";
  private static final String NO_INODE_COUNTS = "no type or inode counts";

  /** The names of the calls that are ENOSYS, each run led by the offset of its first. */
  private static final String UNSUPPORTED =
      """
      17 break 21 mount umount 25 stime ptrace 30 utime stty gtty 34 nice ftime 44 prof 48 signal
      51 acct umount2 lock 56 mpx 58 ulimit 61 chroot ustat 67 sigaction sgetmask ssetmask 72
      sigsuspend sigpending sethostname 79 settimeofday 81 setgroups 86 uselib swapon reboot
      readdir 98 profil statfs fstatfs ioperm socketcall syslog 106 stat lstat fstat 110 iopl
      vhangup idle vm86 115 swapoff 117 ipc 119 sigreturn 121 setdomainname 123 modify_ldt adjtimex
      126 sigprocmask create_module init_module delete_module get_kernel_syms quotactl 134 bdflush
      sysfs personality afs_syscall setfsuid setfsgid 141 getdents 148 cachectl sysmips 153 _sysctl
      158 sched_setparam 165 sched_rr_get_interval 187 query_module 189 nfsservctl 193 rt_sigreturn
      204 capget capset 208 getpmsg putpmsg 216 pivot_root 224 setxattr lsetxattr fsetxattr
      getxattr lgetxattr fgetxattr listxattr llistxattr flistxattr removexattr lremovexattr
      fremovexattr 241 io_setup io_destroy io_getevents io_submit io_cancel 247 lookup_dcookie 251
      remap_file_pages 253 restart_syscall 262 clock_settime 267 utimes mbind get_mempolicy
      set_mempolicy mq_open mq_unlink mq_timedsend mq_timedreceive mq_notify mq_getsetattr vserver
      280 add_key request_key keyctl 284 inotify_init inotify_add_watch inotify_rm_watch
      migrate_pages 292 futimesat 303 unshare splice 306 tee vmsplice move_pages 311
      kexec_load 314 ioprio_set ioprio_get 317 signalfd timerfd eventfd 329 inotify_init1
      333 perf_event_open 336 fanotify_init fanotify_mark 339 name_to_handle_at
      open_by_handle_at clock_adjtime 344 setns process_vm_readv process_vm_writev kcmp
      finit_module sched_setattr sched_getattr 352 seccomp 355 bpf 357 userfaultfd membarrier 361 preadv2 pwritev2 pkey_mprotect pkey_alloc pkey_free 367 rseq io_pgetevents
      393 semget semctl shmget shmctl shmat shmdt msgget msgsnd msgrcv msgctl 404 clock_settime64
      clock_adjtime64 416 io_pgetevents_time64 418 mq_timedsend_time64
      mq_timedreceive_time64 semtimedop_time64 423 sched_rr_get_interval_time64 pidfd_send_signal
      io_uring_setup io_uring_enter io_uring_register open_tree move_mount fsopen fsconfig fsmount
      fspick pidfd_open clone3 437 openat2 pidfd_getfd 440 process_madvise epoll_pwait2
      mount_setattr quotactl_fd landlock_create_ruleset landlock_add_rule landlock_restrict_self
      448 process_mrelease futex_waitv set_mempolicy_home_node
      """;

  private SyscallTable() {}

  /** Prints a line for each call: number, name, full or partial or none, and note, with tabs. */
  public static void main(String[] args) {
    System.out.print(listing());
  }

  static String listing() {
    StringBuilder listing = new StringBuilder();
    for (int number = FIRST; number < FIRST + COUNT; number++) {
      Syscall row = find(number);
      String name = name(number);
      if (name != null) {
        listing.append(number + "\t" + name + "\t" + row.support() + "\t" + row.note + "\n");
      }
    }
    return listing.toString();
  }

  static Syscall find(int number) {
    int index = number - FIRST;
    if (index < 0 || index >= COUNT) {
      return row(-1);
    } else if (ROWS[index] == null) {
      ROWS[index] = row(index);
    }
    return ROWS[index];
  }

  /** The name of any call that Linux has, or null. */
  static String name(int number) {
    if (find(number).subject != Syscall.NONE) {
      return find(number).name;
    }
    int next = 0;
    for (String word : UNSUPPORTED.split("\\s+")) {
      if (Character.isDigit(word.charAt(0))) {
        next = FIRST + Integer.parseInt(word);
      } else if (next++ == number) {
        return word;
      }
    }
    return null;
  }

  private static Syscall full(String name, int subject, String arguments) {
    return new Syscall(name, subject, arguments, "");
  }

  private static Syscall partial(String name, int subject, String arguments, String note) {
    return new Syscall(name, subject, arguments, note);
  }

  private static Syscall row(int offset) {
    return switch (offset) {
      case 1 -> full("exit", Syscall.TASK, "d");
      case 2 -> full("fork", Syscall.PROCESS, "");
      case 3 -> full("read", Syscall.IO, "dxd");
      case 4 -> full("write", Syscall.IO, "dxd");
      case 5 -> full("open", Syscall.PATH, "sxo");
      case 6 -> full("close", Syscall.DESCRIPTOR, "d");
      case 7 -> full("waitpid", Syscall.PROCESS, "dxx");
      case 8 -> full("creat", Syscall.PATH, "so");
      case 9 -> full("link", Syscall.PATH, "ss");
      case 10 -> full("unlink", Syscall.PATH, "s");
      case 11 ->
          partial(
              "execve", Syscall.PROCESS, "sxx", "MIPS programs and scripts, never a host program");
      case 12 -> full("chdir", Syscall.PATH, "s");
      case 13 -> full("time", Syscall.CLOCK, "x");
      case 14 -> partial("mknod", Syscall.PATH, "so", NO_DEVICES);
      case 15 -> full("chmod", Syscall.METADATA, "so");
      case 16 -> full("lchown", Syscall.METADATA, "sdd");
      case 19 -> full("lseek", Syscall.IO, "ddd");
      case 20 -> full("getpid", Syscall.TASK, "");
      case 23 -> partial("setuid", Syscall.SYSTEM, "d", SAME_IDS);
      case 24 -> full("getuid", Syscall.SYSTEM, "");
      case 27 -> full("alarm", Syscall.TIMER, "d");
      case 29 -> full("pause", Syscall.SIGNAL, "");
      case 33 -> full("access", Syscall.METADATA, "so");
      case 36 -> partial("sync", Syscall.METADATA, "", OPEN_FILES);
      case 37 -> partial("kill", Syscall.SIGNAL, "dd", OWN_PROCESSES);
      case 38 -> full("rename", Syscall.PATH, "ss");
      case 39 -> full("mkdir", Syscall.PATH, "so");
      case 40 -> full("rmdir", Syscall.PATH, "s");
      case 41 -> full("dup", Syscall.DESCRIPTOR, "d");
      case 42 -> full("pipe", Syscall.DESCRIPTOR, "");
      case 43 -> partial("times", Syscall.CLOCK, "x", RUN_TIME);
      case 45 -> full("brk", Syscall.MEMORY, "x");
      case 46 -> partial("setgid", Syscall.SYSTEM, "d", SAME_IDS);
      case 47 -> full("getgid", Syscall.SYSTEM, "");
      case 49 -> full("geteuid", Syscall.SYSTEM, "");
      case 50 -> full("getegid", Syscall.SYSTEM, "");
      case 54 ->
          partial(
              "ioctl",
              Syscall.IO,
              "dxx",
              "FIO requests and isatty; a terminal's mode is fixed and its size unknown");
      case 55 -> partial("fcntl", Syscall.DESCRIPTOR, "ddx", LOCKS);
      case 57 -> full("setpgid", Syscall.PROCESS, "dd");
      case 60 -> full("umask", Syscall.PATH, "o");
      case 63 -> full("dup2", Syscall.DESCRIPTOR, "dd");
      case 64 -> full("getppid", Syscall.PROCESS, "");
      case 65 -> full("getpgrp", Syscall.PROCESS, "");
      case 66 -> full("setsid", Syscall.PROCESS, "");
      case 70 -> partial("setreuid", Syscall.SYSTEM, "dd", SAME_IDS);
      case 71 -> partial("setregid", Syscall.SYSTEM, "dd", SAME_IDS);
      case 75 -> partial("setrlimit", Syscall.SYSTEM, "dx", LIMITS);
      case 76 -> full("getrlimit", Syscall.SYSTEM, "dx");
      case 77 -> partial("getrusage", Syscall.CLOCK, "dx", RUN_TIME);
      case 78 -> full("gettimeofday", Syscall.CLOCK, "xx");
      case 80 -> partial("getgroups", Syscall.SYSTEM, "dx", "always empty");
      case 83 -> full("symlink", Syscall.PATH, "ss");
      case 85 -> full("readlink", Syscall.SYSTEM, "sxd");
      case 90 -> partial("mmap", Syscall.MEMORY, "xdxxdd", SHARED);
      case 91 -> full("munmap", Syscall.MEMORY, "xd");
      case 92 -> full("truncate", Syscall.PATH, "sd");
      case 93 -> full("ftruncate", Syscall.IO, "dd");
      case 94 -> full("fchmod", Syscall.METADATA, "do");
      case 95 -> full("fchown", Syscall.METADATA, "ddd");
      case 96 -> full("getpriority", Syscall.SYSTEM, "dd");
      case 97 -> partial("setpriority", Syscall.SYSTEM, "ddd", "has no effect");
      case 104 -> partial("setitimer", Syscall.TIMER, "dxx", "all three timers count real time");
      case 105 -> full("getitimer", Syscall.TIMER, "dx");
      case 114 -> full("wait4", Syscall.PROCESS, "dxxx");
      case 116 ->
          partial("sysinfo", Syscall.SYSTEM, "x", "memory is the limit or the Java heap; no load");
      case 118 -> full("fsync", Syscall.IO, "d");
      case 120 ->
          partial("clone", Syscall.PROCESS, "xxxxx", "threads, fork and vfork; no namespaces");
      case 122 -> full("uname", Syscall.SYSTEM, "x");
      case 125 -> partial("mprotect", Syscall.MEMORY, "xdx", UNPROTECTED);
      case 132 -> full("getpgid", Syscall.PROCESS, "d");
      case 133 -> full("fchdir", Syscall.PATH, "d");
      case 140 -> full("_llseek", Syscall.IO, "dddxd");
      case 142 -> full("_newselect", Syscall.POLL, "dxxxx");
      case 143 ->
          partial(
              "flock", Syscall.DESCRIPTOR, "dd", "seen by other JVMs, but not by a native flock");
      case 144 -> full("msync", Syscall.MEMORY, "xdx");
      case 145 -> full("readv", Syscall.IO, "dxd");
      case 146 -> full("writev", Syscall.IO, "dxd");
      case 147 -> full("cacheflush", Syscall.MEMORY, "xdd");
      case 151 -> full("getsid", Syscall.PROCESS, "d");
      case 152 -> full("fdatasync", Syscall.IO, "d");
      case 154 -> partial("mlock", Syscall.MEMORY, "xd", NO_LOCKING);
      case 155 -> full("munlock", Syscall.MEMORY, "xd");
      case 156 -> partial("mlockall", Syscall.MEMORY, "x", NO_LOCKING);
      case 157 -> full("munlockall", Syscall.MEMORY, "");
      case 159 -> full("sched_getparam", Syscall.SYSTEM, "dx");
      case 160 -> partial("sched_setscheduler", Syscall.SYSTEM, "ddx", FAKE_SCHEDULER);
      case 161 -> full("sched_getscheduler", Syscall.SYSTEM, "d");
      case 162 -> full("sched_yield", Syscall.TASK, "");
      case 163 -> partial("sched_get_priority_max", Syscall.SYSTEM, "d", FAKE_SCHEDULER);
      case 164 -> partial("sched_get_priority_min", Syscall.SYSTEM, "d", FAKE_SCHEDULER);
      case 166 -> full("nanosleep", Syscall.CLOCK, "xx");
      case 167 ->
          partial(
              "mremap",
              Syscall.MEMORY,
              "xddx",
              "no MREMAP_FIXED; a private file mapping cannot grow");
      case 168 -> full("accept", Syscall.SOCKET, "dxx");
      case 169 -> full("bind", Syscall.SOCKET, "dxd");
      case 170 -> full("connect", Syscall.SOCKET, "dxd");
      case 171 -> full("getpeername", Syscall.SOCKET, "dxx");
      case 172 -> full("getsockname", Syscall.SOCKET, "dxx");
      case 173 -> partial("getsockopt", Syscall.SOCKET, "dxxxx", SOCKET_OPTIONS);
      case 174 -> full("listen", Syscall.SOCKET, "dd");
      case 175 -> full("recv", Syscall.SOCKET, "dxdx");
      case 176 -> full("recvfrom", Syscall.SOCKET, "dxdxxx");
      case 177 -> partial("recvmsg", Syscall.SOCKET, "dxx", MESSAGES);
      case 178 -> full("send", Syscall.SOCKET, "dxdx");
      case 179 -> partial("sendmsg", Syscall.SOCKET, "dxx", MESSAGES);
      case 180 -> full("sendto", Syscall.SOCKET, "dxdxxd");
      case 181 -> partial("setsockopt", Syscall.SOCKET, "dxxxd", SOCKET_OPTIONS);
      case 182 -> full("shutdown", Syscall.SOCKET, "dd");
      case 183 ->
          partial("socket", Syscall.SOCKET, "dxd", "TCP, UDP and Unix; no raw or netlink sockets");
      case 184 -> full("socketpair", Syscall.SOCKET, "dxdx");
      case 185 -> partial("setresuid", Syscall.SYSTEM, "ddd", SAME_IDS);
      case 186 -> full("getresuid", Syscall.SYSTEM, "xxx");
      case 188 -> full("poll", Syscall.POLL, "xdd");
      case 190 -> partial("setresgid", Syscall.SYSTEM, "ddd", SAME_IDS);
      case 191 -> full("getresgid", Syscall.SYSTEM, "xxx");
      case 192 -> partial("prctl", Syscall.SYSTEM, "dx", "thread names only");
      case 194 ->
          partial(
              "rt_sigaction",
              Syscall.SIGNAL,
              "dxx",
              "a handler can neither see nor change the interrupted registers");
      case 195 -> full("rt_sigprocmask", Syscall.SIGNAL, "dxx");
      case 196 -> full("rt_sigpending", Syscall.SIGNAL, "x");
      case 197 -> full("rt_sigtimedwait", Syscall.SIGNAL, "xxx");
      case 198 -> full("rt_sigqueueinfo", Syscall.SIGNAL, "ddx");
      case 199 -> full("rt_sigsuspend", Syscall.SIGNAL, "x");
      case 200 -> full("pread64", Syscall.IO, "dxdxdd");
      case 201 -> full("pwrite64", Syscall.IO, "dxdxdd");
      case 202 -> full("chown", Syscall.METADATA, "sdd");
      case 203 -> full("getcwd", Syscall.PATH, "xd");
      case 206 -> full("sigaltstack", Syscall.SIGNAL, "xx");
      case 207 -> full("sendfile", Syscall.IO, "ddxd");
      case 210 -> partial("mmap2", Syscall.MEMORY, "xdxxdd", SHARED);
      case 211 -> full("truncate64", Syscall.PATH, "sxdd");
      case 212 -> full("ftruncate64", Syscall.IO, "dxdd");
      case 213 -> full("stat64", Syscall.METADATA, "sx");
      case 214 -> full("lstat64", Syscall.METADATA, "sx");
      case 215 -> full("fstat64", Syscall.IO, "dx");
      case 217 -> full("mincore", Syscall.MEMORY, "xdx");
      case 218 ->
          partial(
              "madvise", Syscall.MEMORY, "xdd", "MADV_DONTNEED leaves file mappings as they are");
      case 219 -> full("getdents64", Syscall.PATH, "dxd");
      case 220 -> partial("fcntl64", Syscall.DESCRIPTOR, "ddx", LOCKS);
      case 222 -> full("gettid", Syscall.TASK, "");
      case 223 -> full("readahead", Syscall.IO, "d");
      case 236 -> full("tkill", Syscall.SIGNAL, "dd");
      case 237 -> full("sendfile64", Syscall.IO, "ddxd");
      case 238 -> partial("futex", Syscall.TASK, "xddx", FUTEXES);
      case 239 -> partial("sched_setaffinity", Syscall.SYSTEM, "ddx", FAKE_SCHEDULER);
      case 240 -> partial("sched_getaffinity", Syscall.SYSTEM, "ddx", FAKE_SCHEDULER);
      case 246 -> full("exit_group", Syscall.TASK, "d");
      case 248 -> full("epoll_create", Syscall.POLL, "d");
      case 249 -> full("epoll_ctl", Syscall.POLL, "dddx");
      case 250 -> full("epoll_wait", Syscall.POLL, "dxdd");
      case 252 -> full("set_tid_address", Syscall.TASK, "x");
      case 254 -> full("fadvise64", Syscall.IO, "d");
      case 255 -> partial("statfs64", Syscall.METADATA, "sdx", NO_INODE_COUNTS);
      case 256 -> partial("fstatfs64", Syscall.METADATA, "ddx", NO_INODE_COUNTS);
      case 257 -> partial("timer_create", Syscall.TIMER, "dxx", "CPU clocks count real time");
      case 258 -> full("timer_settime", Syscall.TIMER, "dxxx");
      case 259 -> full("timer_gettime", Syscall.TIMER, "dx");
      case 260 -> full("timer_getoverrun", Syscall.TIMER, "d");
      case 261 -> full("timer_delete", Syscall.TIMER, "d");
      case 263 -> partial("clock_gettime", Syscall.CLOCK, "dx", RUN_TIME);
      case 264 -> full("clock_getres", Syscall.CLOCK, "dx");
      case 265 -> full("clock_nanosleep", Syscall.CLOCK, "dxxx");
      case 266 -> full("tgkill", Syscall.SIGNAL, "ddd");
      case 278 -> full("waitid", Syscall.PROCESS, "ddxxx");
      case 283 -> full("set_thread_area", Syscall.TASK, "x");
      case 288 -> full("openat", Syscall.PATH, "dsxo");
      case 289 -> full("mkdirat", Syscall.PATH, "dso");
      case 290 -> partial("mknodat", Syscall.PATH, "dso", NO_DEVICES);
      case 291 -> full("fchownat", Syscall.METADATA, "dsddx");
      case 293 -> full("fstatat64", Syscall.METADATA, "dsxx");
      case 294 -> full("unlinkat", Syscall.PATH, "dsx");
      case 295 -> full("renameat", Syscall.PATH, "dsds");
      case 296 -> full("linkat", Syscall.PATH, "dsdsx");
      case 297 -> full("symlinkat", Syscall.PATH, "sds");
      case 298 -> full("readlinkat", Syscall.PATH, "dsxd");
      case 299 -> full("fchmodat", Syscall.METADATA, "dso");
      case 300 -> full("faccessat", Syscall.METADATA, "dso");
      case 301 -> full("pselect6", Syscall.POLL, "dxxxxx");
      case 302 -> full("ppoll", Syscall.POLL, "xdxx");
      case 305 -> full("sync_file_range", Syscall.IO, "d");
      case 309 -> full("set_robust_list", Syscall.TASK, "xd");
      case 310 -> full("get_robust_list", Syscall.TASK, "dxx");
      case 312 -> partial("getcpu", Syscall.SYSTEM, "xx", FAKE_SCHEDULER);
      case 313 -> full("epoll_pwait", Syscall.POLL, "dxddx");
      case 316 -> full("utimensat", Syscall.METADATA, "dsxx");
      case 320 -> partial("fallocate", Syscall.IO, "dxdddd", "mode 0 only, by writing zeroes");
      case 321 -> full("timerfd_create", Syscall.TIMER, "dx");
      case 322 -> full("timerfd_gettime", Syscall.TIMER, "dx");
      case 323 -> full("timerfd_settime", Syscall.TIMER, "dxxx");
      case 324 -> full("signalfd4", Syscall.SIGNAL, "dxdx");
      case 325 -> full("eventfd2", Syscall.DESCRIPTOR, "dx");
      case 326 -> full("epoll_create1", Syscall.POLL, "x");
      case 327 -> full("dup3", Syscall.DESCRIPTOR, "ddx");
      case 328 -> full("pipe2", Syscall.DESCRIPTOR, "xx");
      case 330 -> full("preadv", Syscall.IO, "dxddd");
      case 331 -> full("pwritev", Syscall.IO, "dxddd");
      case 332 -> full("rt_tgsigqueueinfo", Syscall.SIGNAL, "dddx");
      case 334 -> full("accept4", Syscall.SOCKET, "dxxx");
      case 335 -> partial("recvmmsg", Syscall.SOCKET, "dxdxx", MESSAGES);
      case 338 -> partial("prlimit64", Syscall.SYSTEM, "ddxx", LIMITS);
      case 342 -> partial("syncfs", Syscall.METADATA, "d", OPEN_FILES);
      case 343 -> partial("sendmmsg", Syscall.SOCKET, "dxdx", MESSAGES);
      case 351 -> partial("renameat2", Syscall.PATH, "dsdsx", "no RENAME_EXCHANGE");
      case 353 -> full("getrandom", Syscall.SYSTEM, "xdx");
      case 354 -> partial("memfd_create", Syscall.PATH, "sx", "no seals");
      case 356 -> partial("execveat", Syscall.PROCESS, "dsxxx", "as execve");
      case 359 -> partial("mlock2", Syscall.MEMORY, "xdx", NO_LOCKING);
      case 360 -> full("copy_file_range", Syscall.IO, "dxdxdx");
      case 366 ->
          partial("statx", Syscall.SYSTEM, "dsxxx", "no birth time; blocks follow from the size");
      case 403 -> partial("clock_gettime64", Syscall.CLOCK, "dx", RUN_TIME);
      case 406 -> full("clock_getres_time64", Syscall.CLOCK, "dx");
      case 407 -> full("clock_nanosleep_time64", Syscall.CLOCK, "dxxx");
      case 408 -> full("timer_gettime64", Syscall.TIMER, "dx");
      case 409 -> full("timer_settime64", Syscall.TIMER, "dxxx");
      case 410 -> full("timerfd_gettime64", Syscall.TIMER, "dx");
      case 411 -> full("timerfd_settime64", Syscall.TIMER, "dxxx");
      case 412 -> full("utimensat_time64", Syscall.METADATA, "dsxx");
      case 413 -> full("pselect6_time64", Syscall.POLL, "dxxxxx");
      case 414 -> full("ppoll_time64", Syscall.POLL, "xdxx");
      case 417 -> partial("recvmmsg_time64", Syscall.SOCKET, "dxdxx", MESSAGES);
      case 421 -> full("rt_sigtimedwait_time64", Syscall.SIGNAL, "xxx");
      case 422 -> partial("futex_time64", Syscall.TASK, "xddx", FUTEXES);
      case 436 -> full("close_range", Syscall.DESCRIPTOR, "ddx");
      case 439 -> full("faccessat2", Syscall.METADATA, "dsox");
      default -> full("", Syscall.NONE, "");
    };
  }
}
