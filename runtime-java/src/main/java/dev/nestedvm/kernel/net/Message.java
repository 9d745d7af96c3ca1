package dev.nestedvm.kernel.net;

import dev.nestedvm.kernel.io.OpenFile;
import java.util.ArrayList;
import java.util.List;

/** What goes with the bytes of one send or receive. */
final class Message {
  /** The destination, or the source; may be null. */
  Object address;

  /** Leave what is received to be received again. */
  boolean peek;

  /** The size of a received datagram, which may be more than there was room for. */
  int size;

  /** The files of SCM_RIGHTS. Whoever puts them here has retained them. */
  List<OpenFile> files = new ArrayList<>();

  /** Takes a received datagram, as much as fits. */
  int deliver(byte[] datagram, Object source, byte[] buffer, int offset, int length) {
    address = source;
    size = datagram.length;
    System.arraycopy(datagram, 0, buffer, offset, Math.min(length, size));
    return Math.min(length, size);
  }

  /** Releases the files that nobody has taken. */
  void discardFiles() {
    for (OpenFile file : files) {
      file.abandon();
    }
    files.clear();
  }
}
