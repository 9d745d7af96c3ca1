package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.ENOENT;
import static dev.nestedvm.kernel.io.OpenFlags.O_CLOEXEC;
import static dev.nestedvm.kernel.io.OpenFlags.O_LARGEFILE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.exec.Libraries;
import dev.nestedvm.kernel.exec.SharedLibrary;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;

/** A shared library in the program's jar. */
final class LibraryNode extends VirtualNode {
  private final SharedLibrary library;

  /** Null for the jar's. */
  private final byte[] contents;

  private LibraryNode(SharedLibrary library, byte[] contents) {
    super(library.path, Stat.REGULAR);
    this.library = library;
    this.contents = contents;
  }

  /**
   * If a dynamic linker may be what has opened a file, and that was translated, this returns a twin
   * with the library's identity. The linker then loads it once, and at its home.
   */
  static OpenFile identify(Task task, OpenFile file, int flags) throws IOException {
    Libraries libraries = task.process.executable.libraries;
    if ((flags & ~O_LARGEFILE) == (O_RDONLY | O_CLOEXEC)
        && file.path != null
        && (file.path.contains(".so") || libraries.standInFor(file.path) != null)) {
      for (SharedLibrary library : libraries.all) {
        byte[] contents = library.original(file);
        if (contents != null) {
          file.retain().release();
          return new LibraryNode(library, contents).open(task, flags, 0);
        }
      }
    }
    return file;
  }

  /** The jar's library that a path means to a process that has some, or null. */
  static Node find(GuestProcess process, Lookup lookup, int directory, String path)
      throws IOException {
    Libraries libraries = process.executable.libraries;
    SharedLibrary library = libraries.at(path, process.linking);
    if (library == null) {
      // The program was linked with the jar's libraries, so it must find no others.
      Errno.require(!process.linking, ENOENT);
      library = libraries.standInFor(lookup.absolute(directory, path).replace("/./", "/"));
      if (library == null || exists(lookup, directory, path)) {
        return null;
      }
    }
    return new LibraryNode(library, null);
  }

  private static boolean exists(Lookup lookup, int directory, String path) throws IOException {
    try {
      return lookup.resolve(directory, path, Lookup.AT_SYMLINK_NOFOLLOW).type() != MISSING;
    } catch (Errno e) {
      return e.number != ENOENT;
    }
  }

  @Override
  byte[] bytes() {
    return contents != null ? contents : library.bytes();
  }
}
