package dev.nestedvm.kernel.exec;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.machine.Code;
import dev.nestedvm.machine.MappedCode;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;

/** Has an instance's loader translate what the guest executes or maps, and keeps the latest. */
public final class Translations {
  private static final long KEPT_BYTES = 32 << 20;
  private static final int KEPT_FILES = 256;

  /** The most recently used first. */
  private final Deque<Translation> recent = new ArrayDeque<>();

  private long keptBytes;

  /** Its code is null if the file is to be interpreted. */
  private record Translation(byte[] file, int bias, int base, Code code) {}

  /** Returns the compiled form of a static program, or if there can be none, the program. */
  Executable ofStatic(Task task, Executable program) {
    Code code = translate(task, program.file, 0, 0);
    return code == null ? program : program.with(code);
  }

  /** Gives compiled code to a dynamic program that has just become the task's. */
  void noteLoaded(Task task, Executable program) {
    for (Executable.Segment segment : program.segments()) {
      if (segment.isCode()) {
        attach(task, program, segment, program.code.loadBias());
      }
    }
  }

  /** Gives compiled code to an executable mapping, if it is of the code of a shared library. */
  public void noteMapped(Task task, OpenFile file, long offset, int start, int size)
      throws IOException {
    Executable library;
    try {
      library = Executable.interpret(Exec.readWhole(task.instance, file), "");
    } catch (Errno e) {
      return;
    }
    for (Executable.Segment segment : library.segments()) {
      long within = segment.offset - offset;
      if (segment.isCode() && within >= 0 && within + segment.fileSize <= size) {
        attach(task, library, segment, start + (int) within - segment.address);
      }
    }
  }

  private void attach(Task task, Executable file, Executable.Segment segment, int bias) {
    if (!file.isPositionIndependent()) {
      return;
    }
    AddressSpace space = task.process.space;
    Code code = translate(task, file.file, bias, space.memory.base());
    int start = segment.address + bias;
    int end = start + segment.fileSize;
    // Other threads have run meanwhile.
    if (code != null && space.holds(start, file.file, segment.offset, segment.fileSize)) {
      space.mappedCode = new MappedCode(start, end, code, space.mappedCode);
    }
  }

  private Code translate(Task task, byte[] file, int bias, int base) {
    for (var all = recent.iterator(); all.hasNext(); ) {
      Translation known = all.next();
      if (known.bias == bias && known.base == base && Arrays.equals(known.file, file)) {
        all.remove();
        recent.addFirst(known);
        return known.code;
      }
    }
    Code code = null;
    task.enterHost();
    try {
      code = task.instance.settings.loader.translateForGuest(file, bias, base);
    } catch (IOException e) {
      System.getLogger("dev.nestedvm").log(Level.DEBUG, "a guest's file is interpreted", e);
    } finally {
      task.leaveHost();
    }
    recent.addFirst(new Translation(file, bias, base, code));
    keptBytes += file.length;
    while (keptBytes > KEPT_BYTES || recent.size() > KEPT_FILES) {
      keptBytes -= recent.removeLast().file.length;
    }
    return code;
  }
}
