package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.ENOENT;

import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.GuestProcess;
import dev.nestedvm.kernel.exec.Libraries;
import dev.nestedvm.kernel.exec.SharedLibrary;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;

/** A shared library in the program's jar. */
final class LibraryNode extends VirtualNode {
  private final SharedLibrary library;

  private LibraryNode(SharedLibrary library) {
    super(library.path, Stat.REGULAR);
    this.library = library;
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
    return new LibraryNode(library);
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
    return library.bytes();
  }
}
