package dev.nestedvm.kernel;

import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.machine.Code;

/**
 * Loads the classes that every program needs, on a second processor, while the main thread reads
 * the program's image. Loading and verifying them is much of the time that a short program takes.
 */
public final class Preloader extends Thread {
  /** In the order in which they are needed. */
  private static final String[] CLASSES = {
    "Instance",
    "Turns",
    "memory.MemoryPool",
    "GuestProcess",
    "io.Descriptors",
    "io.JavaStream",
    "Call",
    "Task",
    "exec.Loader",
    "memory.AddressSpace",
    "memory.Ranges",
    "system.Entropy",
    "SyscallTable",
    "Syscall",
    "process.TaskCalls",
    "memory.MemoryCalls",
    "system.SystemCalls",
    "io.IoCalls",
    "io.Transfer"
  };

  private Preloader() {
    super("nestedvm-preload");

    setDaemon(true);
  }

  /** Starts the loading, and reads the image meanwhile. */
  public static void prepare(Code code) {
    new Preloader().start();
    Executable.of(code);
  }

  @Override
  public void run() {
    try {
      for (String name : CLASSES) {
        Class.forName(getClass().getPackageName() + "." + name);
      }
    } catch (ClassNotFoundException e) {
      // A tool has renamed them. They will load when they are used.
    }
  }
}
