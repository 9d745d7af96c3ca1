package dev.nestedvm.kernel.fs;

import dev.nestedvm.kernel.exec.Executable;
import dev.nestedvm.kernel.io.Stat;
import java.io.IOException;

/** A translated program, which reads as its ELF file and executes as compiled code. */
public final class ProgramNode extends VirtualNode {
  public final Executable executable;

  public ProgramNode(String path, Executable executable) {
    super(path, Stat.REGULAR);
    this.executable = executable.at(path);
  }

  @Override
  byte[] bytes() {
    return executable.file;
  }

  @Override
  public Stat stat() throws IOException {
    Stat stat = super.stat();
    stat.mode |= 0111;
    return stat;
  }
}
