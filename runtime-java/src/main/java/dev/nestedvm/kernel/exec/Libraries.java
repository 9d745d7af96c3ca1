package dev.nestedvm.kernel.exec;

import static dev.nestedvm.kernel.Errno.EPERM;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.machine.Code;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/**
 * The shared libraries in a translated program's jar. The guest's own dynamic linker opens and maps
 * them; this says which paths lead to them, and steers each mapping to its library's home.
 */
public final class Libraries {
  /** Where the dynamic linker is told to look first. */
  static final String FOLDER = "/proc/libraries/";

  /** For what the linker maps for itself at start-up, which elsewhere would hem in the break. */
  private static final int LINKER_ROOM = 256 << 10;

  private static final ClassValue<Libraries[]> OF_CODE =
      new ClassValue<>() {
        @Override
        protected Libraries[] computeValue(Class<?> type) {
          return new Libraries[1];
        }
      };

  /** When control gets here, everything is relocated, and compiled code may run. */
  final int handover;

  final SharedLibrary program;

  /** In the order of their addresses. */
  public final List<SharedLibrary> all = new ArrayList<>();

  /** The translator's {@code package/libraries.rs} describes the index. */
  private Libraries(Code code, String index) {
    Iterator<String> fields = Arrays.asList(index.split("\0", -1)).iterator();
    handover = Integer.parseInt(fields.next());
    int count = Integer.parseInt(fields.next());
    program = new SharedLibrary(code, 0, fields);
    for (int number = 1; number < count; number++) {
      all.add(new SharedLibrary(code, number, fields));
    }
  }

  static Libraries of(Code code) {
    Libraries[] cell = OF_CODE.get(code.getClass());
    synchronized (cell) {
      if (cell[0] == null) {
        try (InputStream in = code.openRequired(".libraries")) {
          cell[0] = new Libraries(code, new String(in.readAllBytes(), StandardCharsets.ISO_8859_1));
        } catch (IOException e) {
          throw new UncheckedIOException("cannot read the list of libraries", e);
        }
      }
      return cell[0];
    }
  }

  SharedLibrary linker() {
    for (SharedLibrary library : all) {
      if (library.isLinker()) {
        return library;
      }
    }
    throw new IllegalStateException("the list of libraries is damaged");
  }

  /** The end of the addresses that are kept for the libraries and their linker. */
  int end() {
    return endOfHomes() + LINKER_ROOM;
  }

  private int endOfHomes() {
    SharedLibrary last = all.get(all.size() - 1);
    return last.start + last.reservation();
  }

  /**
   * The library that the dynamic linker means by a path, or null.
   *
   * @param linking whether it is loading the program, which may name a library by a path
   */
  public SharedLibrary at(String path, boolean linking) {
    for (SharedLibrary library :
        linking || path.startsWith(FOLDER) ? all : List.<SharedLibrary>of()) {
      for (String name : library.names) {
        int slash = name.lastIndexOf('/');
        if (slash < 0
            ? path.equals(FOLDER + name)
            : linking && path.endsWith(name.substring(slash))) {
          return library;
        }
      }
    }
    return null;
  }

  /** The library that stands in for a file that is missing at an absolute path, or null. */
  public SharedLibrary standInFor(String path) {
    SharedLibrary best = null;
    for (SharedLibrary library : all) {
      String end = library.pathEnd;
      if (!end.isEmpty()
          && (end.startsWith("/") ? path.equals(end) : path.endsWith("/" + end))
          && (best == null || end.length() > best.pathEnd.length())) {
        best = library;
      }
    }
    return best;
  }

  /**
   * Where a private mapping must go, or zero if it is none of the dynamic linker's.
   *
   * @param file null for anonymous memory
   */
  public int place(GuestProcess process, OpenFile file, int size, boolean accessible) {
    if (file != null || !accessible) {
      return homeFor(process, file, size);
    } else if (!process.linking || size > LINKER_ROOM - process.linkerMemory) {
      return 0;
    }
    process.linkerMemory += size;
    return end() - process.linkerMemory;
  }

  /** To align a library, glibc first reserves inaccessible memory while it has the file open. */
  private int homeFor(GuestProcess process, OpenFile file, int size) {
    for (SharedLibrary library : all) {
      boolean fits = size >= library.end - library.start && size <= library.reservation();
      if (fits && (file != null ? library.isOpenAs(file) : isOpen(library, process))) {
        if (!process.space.holdsFile(library.start) && !library.isLinker()) {
          return library.start;
        }
        // The jar's copy is relocated, so works only at home.
        Errno.require(!library.isLoadedAtStart(), EPERM);
      }
    }
    return 0;
  }

  private static boolean isOpen(SharedLibrary library, GuestProcess process) {
    for (int descriptor = 0; descriptor < process.descriptors.end(); descriptor++) {
      if (library.isOpenAs(process.descriptors.find(descriptor))) {
        return true;
      }
    }
    return false;
  }
}
