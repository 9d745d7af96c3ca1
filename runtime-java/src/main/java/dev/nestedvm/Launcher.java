package dev.nestedvm;

import dev.nestedvm.kernel.Instance;
import dev.nestedvm.kernel.Pinning;
import dev.nestedvm.kernel.Preloader;
import dev.nestedvm.kernel.Settings;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.machine.Code;
import java.util.Enumeration;

/** Runs a translated program as the JVM's main program, with the rights of the user. */
public final class Launcher {
  /** EX_SOFTWARE, for a failure of the runtime rather than of the program. */
  private static final int INTERNAL_ERROR = 70;

  private static final int WRONG_USAGE = 2;

  private Launcher() {}

  /**
   * Runs a program on the JVM's standard streams, waits for it and for every process that it
   * started, and exits the JVM with its status. System properties named {@code nestedvm.*} set
   * limits or confine it.
   *
   * @param code the translated program
   * @param args its arguments, without its name
   */
  public static void main(Code code, String[] args) {
    Preloader.prepare(code);
    Instance instance;
    try {
      instance = Instance.load(code, hasOptions() ? LaunchOptions.read() : Settings.host(), args);
    } catch (IllegalArgumentException e) {
      System.err.println("nestedvm: " + e.getMessage());
      System.exit(WRONG_USAGE);
      return;
    }
    instance.ownsJvm = true;
    Object statistics =
        Boolean.getBoolean("nestedvm.statistics")
            ? instance.first.tasks.get(0).cpu.statistics()
            : null;
    AddressSpace space = instance.first.space;
    instance.start();
    try {
      if (instance.settings.pinnedMemory < 0 && !instance.awaitProcesses(Pinning.DELAY_NANOS)) {
        Pinning.offer(instance, space);
      }
      instance.awaitProcesses(Long.MAX_VALUE);
    } catch (InterruptedException e) {
      instance.close();
    }
    Throwable failure = instance.failure();
    if (failure != null) {
      failure.printStackTrace();
    }
    if (statistics != null) {
      System.err.println(statistics);
    }
    System.exit(
        failure == null || failure instanceof GuestFault ? instance.exitStatus() : INTERNAL_ERROR);
  }

  private static boolean hasOptions() {
    for (Enumeration<Object> names = System.getProperties().keys(); names.hasMoreElements(); ) {
      if (names.nextElement().toString().startsWith("nestedvm.")) {
        return true;
      }
    }
    return false;
  }
}
