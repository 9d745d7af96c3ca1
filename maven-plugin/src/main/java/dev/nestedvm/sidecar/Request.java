package dev.nestedvm.sidecar;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** One ELF file and its options, as the sidecar's command line spells them. */
public final class Request {
  private static final int PT_DYNAMIC = 2;
  private static final int PROGRAM_HEADER_SIZE = 32;

  /** Linkers put the program headers well within this. */
  private static final int HEADERS_SIZE = 1 << 16;

  private final File file;
  private final List<String> arguments = new ArrayList<>();
  private boolean searches;

  /** Starts with the default options. */
  public Request(File file) {
    this.file = file;
    arguments.add("--source=" + file);
  }

  /** Adds {@code --name=value}, unless the value is null. */
  public Request option(String name, Object value) {
    return flag(name + "=" + value, value != null);
  }

  /** Adds {@code --name=value} for each value. */
  public Request options(String name, Iterable<?> values) {
    for (Object value : values) {
      option(name, value);
    }
    return this;
  }

  /** Adds {@code --name} if it is wanted. */
  public Request flag(String name, boolean wanted) {
    if (wanted) {
      arguments.add("--" + name);
    }
    return this;
  }

  /** Adds the options that say where other files are found. The single files may be null. */
  public Request search(
      File sysroot, Iterable<File> libraryPath, List<String> dlopen, File debugFile) {
    searches = sysroot != null || debugFile != null;
    return option("sysroot", sysroot)
        .options("library-path", libraryPath)
        .options("dlopen", dlopen)
        .option("debug-file", debugFile);
  }

  /** Returns false for a static executable, whose builds need not ask the sidecar what it reads. */
  public boolean mayReadOtherFiles() {
    try (InputStream in = Files.newInputStream(file.toPath())) {
      ByteBuffer elf = ByteBuffer.wrap(in.readNBytes(HEADERS_SIZE));
      elf.order(elf.get(5) == 2 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
      return searches
          || IntStream.range(0, elf.getShort(44))
              .anyMatch(
                  index -> elf.getInt(elf.getInt(28) + PROGRAM_HEADER_SIZE * index) == PT_DYNAMIC);
    } catch (IOException | IndexOutOfBoundsException e) {
      // It may be a link that leads somewhere only in the sysroot.
      return searches;
    }
  }

  /** Returns the ELF file. */
  public File file() {
    return file;
  }

  /** Returns the arguments that name the file and its options. */
  public List<String> arguments() {
    return List.copyOf(arguments);
  }
}
