package dev.nestedvm.kernel.exec;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.machine.Cpu;
import dev.nestedvm.machine.Memory;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;

/**
 * Runs a translated program's dynamic linker until it has loaded the jar's libraries. That is in
 * the interpreter, because compiled code takes the linker's own relocations for granted.
 *
 * <p>Meanwhile the environment sends the linker to the jar, and hides the variables that would
 * bring in other libraries. The linker keeps pointers into the start-up vector, so nothing in it
 * may move when it is put right: the additions become entries that a reader ignores.
 */
public final class Linking {
  private static final String SEARCH_PATH = "LD_LIBRARY_PATH=";
  private static final int AT_IGNORE = 1;

  /** AT_UID, AT_EUID, AT_GID and AT_EGID. Without them, musl distrusts the environment. */
  private static final int[] IDENTITY = {11, 0, 12, 0, 13, 0, 14, 0};

  private Linking() {}

  /** Leaves the place at which to go on in {@link Cpu#pc}. */
  public static void run(Task task, int entry) {
    Cpu cpu = task.cpu;
    Memory memory = task.process.space.memory;
    int[] vector = readVector(memory, cpu.r[Cpu.SP]);
    int firstVariable = vector[0] + 2;
    int endOfVariables = firstVariable;
    String folders = Libraries.FOLDER.substring(0, Libraries.FOLDER.length() - 1);
    for (; vector[endOfVariables] != 0; endOfVariables++) {
      String variable = text(memory, vector[endOfVariables]);
      if (variable.startsWith(SEARCH_PATH) && variable.length() > SEARCH_PATH.length()) {
        folders += ":" + variable.substring(SEARCH_PATH.length());
      }
    }
    byte[] setting = Call.bytes(SEARCH_PATH + folders + '\0');
    int searchPath = cpu.r[Cpu.SP] - setting.length;
    memory.put(searchPath, setting);

    int added = 2 + IDENTITY.length;
    int[] shown = Arrays.copyOf(vector, vector.length + added);
    int auxiliary = endOfVariables + 1;
    System.arraycopy(vector, auxiliary, shown, auxiliary + added, vector.length - auxiliary);
    System.arraycopy(IDENTITY, 0, shown, auxiliary + 2, IDENTITY.length);
    int[] proper = shown.clone();
    Arrays.fill(proper, auxiliary, auxiliary + added, AT_IGNORE);
    for (int i = firstVariable; i < endOfVariables + 2; i++) {
      if (i >= endOfVariables || text(memory, vector[i]).startsWith("LD_")) {
        shown[i] = searchPath;
      }
    }
    shown[endOfVariables + 2] = 0;

    int sp = (searchPath - 4 * shown.length) & -16;
    for (int i = 0; i < shown.length; i++) {
      memory.putInt(sp + 4 * i, shown[i]);
    }
    cpu.r[Cpu.SP] = sp;
    task.process.linking = true;
    task.process.linkerMemory = 0;
    cpu.runUntil(entry, task.process.executable.libraries.handover);
    task.process.linking = false;
    for (int i = 0; i < shown.length; i++) {
      // The linker may have replaced other variables with copies.
      if (proper[i] != shown[i]) {
        memory.putInt(sp + 4 * i, proper[i]);
      }
    }
  }

  /** Returns argc, argv, envp and the auxiliary vector. */
  private static int[] readVector(Memory memory, int sp) {
    int end = sp + 4 * (memory.getInt(sp) + 2);
    while (memory.getInt(end) != 0) {
      end += 4;
    }
    end += 4;
    while (memory.getInt(end) != 0) {
      end += 8;
    }
    int[] vector = new int[(end - sp) / 4 + 2];
    for (int i = 0; i < vector.length; i++) {
      vector[i] = memory.getInt(sp + 4 * i);
    }
    return vector;
  }

  private static String text(Memory memory, int address) {
    byte[] bytes = memory.getBytes(address, memory.stringLength(address));
    return new String(bytes, StandardCharsets.ISO_8859_1);
  }
}
