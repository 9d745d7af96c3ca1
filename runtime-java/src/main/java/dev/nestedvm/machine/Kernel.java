package dev.nestedvm.machine;

/** What a guest thread's {@link Cpu} needs from the operating system. */
public interface Kernel {
  /**
   * Makes a system call. Arguments five and up are at {@code sp + 16}.
   *
   * @return the result, or a negated errno
   */
  int syscall(Cpu cpu, int number, int a0, int a1, int a2, int a3, int sp);

  /** Serves whatever set {@link Cpu#pending}: signals, time-outs, another thread's turn. */
  void poll(Cpu cpu, int sp);

  /**
   * Offers a fault to the guest's signal handler, which may leave by a non-local jump. Returns if
   * the fault stands.
   */
  void fault(Cpu cpu, int signal, int address, int sp);

  /** Returns the code that was translated for this process's mappings, or null. */
  default MappedCode mappedCode() {
    return null;
  }
}
