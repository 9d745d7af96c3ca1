package dev.nestedvm.kernel;

import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.machine.Code;

/**
 * Loads the classes that every program needs, and all those of a small one, on a second processor,
 * while the main thread reads the program's image. Loading and verifying them is much of the time
 * that a short program takes.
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

  /** A program with no more classes of functions than this soon uses them all. */
  private static final int FEW_CLASSES = 8;

  private final Code code;

  private Preloader(Code code) {
    super("nestedvm-preload");

    this.code = code;
    setDaemon(true);
  }

  /** Starts the loading, and reads the image meanwhile. */
  public static void prepare(Code code) {
    new Preloader(code).start();
    Executable.of(code);
  }

  @Override
  public void run() {
    for (String name : CLASSES) {
      load(getClass().getPackageName() + "." + name, getClass());
    }
    String prefix = code.entryClassName() + "_";
    load(prefix + "Memory", code.getClass());
    load("dev.nestedvm.machine.Pin", getClass());
    if (!load(prefix + FEW_CLASSES, code.getClass())) {
      int number = 0;
      while (load(prefix + number, code.getClass())) {
        number++;
      }
    }
  }

  /** Returns false if there is no such class. One that a tool has renamed loads when it is used. */
  private static boolean load(String name, Class<?> neighbour) {
    try {
      Class.forName(name, true, neighbour.getClassLoader());
      return true;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
