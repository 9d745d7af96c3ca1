package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.Task;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;

/** An open file, seen as a node: what /dev/fd/N leads to, and what AT_EMPTY_PATH means. */
final class DescriptorNode extends Node {
  final OpenFile file;

  DescriptorNode(String path, OpenFile file) {
    super(path);
    this.file = file;
  }

  @Override
  public int type() throws IOException {
    int type = stat().type();
    return type == MISSING ? Stat.CHARACTER_DEVICE : type;
  }

  @Override
  public Stat stat() throws IOException {
    return file.stat();
  }

  @Override
  public OpenFile open(Task task, int flags, int mode) throws IOException {
    Node named = file instanceof HostFile host ? host.find(task) : null;
    return named != null ? named.open(task, flags, mode) : file.reopen(flags);
  }
}
