package dev.nestedvm.kernel.exec;

import dev.nestedvm.ElfLoader;
import dev.nestedvm.kernel.Task;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.util.ArrayDeque;
import java.util.Deque;

/** The programs that an instance's {@link ElfLoader} has lately translated for execve(2). */
public final class Translations {
  private static final int KEPT = 16;

  private final Deque<Executable> recent = new ArrayDeque<>();

  /** Returns the compiled form of an interpreted program, or if there can be none, the program. */
  Executable of(Executable program, Task task) {
    for (Executable known : recent) {
      if (known.isTranslationOf(program.file)) {
        recent.remove(known);
        recent.addFirst(known);
        return known.at(program.path);
      }
    }
    Executable translated;
    task.enterHost();
    try {
      translated = Executable.of(task.instance.settings.loader.load(program.file).code());
    } catch (IOException e) {
      System.getLogger("dev.nestedvm").log(Level.DEBUG, "interpreting " + program.name(), e);
      return program;
    } finally {
      task.leaveHost();
    }
    recent.addFirst(translated);
    if (recent.size() > KEPT) {
      recent.removeLast();
    }
    return translated.at(program.path);
  }
}
