package dev.nestedvm.kernel.fs;

import static dev.nestedvm.kernel.Errno.EROFS;
import static dev.nestedvm.kernel.io.OpenFlags.O_ACCMODE;
import static dev.nestedvm.kernel.io.OpenFlags.O_RDONLY;
import static dev.nestedvm.kernel.io.OpenFlags.O_TRUNC;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;

/** A directory, link or read-only file that exists only in the kernel, or a missing one. */
class VirtualNode extends Node {
  private final int type;
  private final String text;

  VirtualNode(String path, int type) {
    this(path, type, "");
  }

  /** A link to {@code text}, or a file that holds it. */
  VirtualNode(String path, int type, String text) {
    super(path);
    this.type = type;
    this.text = text;
  }

  @Override
  public int type() {
    return type;
  }

  @Override
  String target() {
    return text;
  }

  byte[] bytes() throws IOException {
    return Call.bytes(text);
  }

  @Override
  public Stat stat() throws IOException {
    Stat stat = super.stat();
    stat.size = type == Stat.DIRECTORY ? 0 : bytes().length;
    return stat;
  }

  @Override
  public OpenFile open(Task task, int flags, int mode) throws IOException {
    Errno.require(type == Stat.REGULAR && (flags & (O_ACCMODE | O_TRUNC)) == O_RDONLY, EROFS);
    OpenFile file = new RegularFile(flags, new ArrayContents(bytes()), null, stat());
    file.path = path;
    return file;
  }
}
