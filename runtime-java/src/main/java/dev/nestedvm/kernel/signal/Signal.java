package dev.nestedvm.kernel.signal;

/** Signal numbers on MIPS, and their default actions. */
public final class Signal {
  public static final int SIGHUP = 1;
  public static final int SIGINT = 2;
  public static final int SIGABRT = 6;
  public static final int SIGKILL = 9;
  public static final int SIGSEGV = 11;
  public static final int SIGPIPE = 13;
  public static final int SIGALRM = 14;
  public static final int SIGTERM = 15;
  public static final int SIGUSR1 = 16;
  public static final int SIGCHLD = 18;
  public static final int SIGWINCH = 20;
  public static final int SIGURG = 21;
  public static final int SIGSTOP = 23;
  public static final int SIGTSTP = 24;
  public static final int SIGCONT = 25;
  public static final int SIGTTIN = 26;
  public static final int SIGTTOU = 27;
  public static final int SIGVTALRM = 28;
  public static final int SIGPROF = 29;
  public static final int SIGRTMIN = 32;
  public static final int SIGRTMAX = 128;

  private static final int[] USUAL_NUMBERS = {
    0, 1, 2, 3, 4, 5, 6, 16, 8, 9, 7, 11, 31, 13, 14, 15, 10, 12, 17, 30, 28, 23, 29, 19, 20, 18,
    21, 22, 26, 27, 24, 25
  };

  private Signal() {}

  /** The number that the signal has on x86 and Arm, which is what a host's shell expects. */
  public static int usualNumber(int signal) {
    return signal < SIGRTMIN ? USUAL_NUMBERS[signal] : signal;
  }

  static boolean stopsByDefault(int signal) {
    return signal == SIGSTOP || signal == SIGTSTP || signal == SIGTTIN || signal == SIGTTOU;
  }

  static boolean ignoredByDefault(int signal) {
    return signal == SIGCHLD || signal == SIGWINCH || signal == SIGURG || signal == SIGCONT;
  }
}
