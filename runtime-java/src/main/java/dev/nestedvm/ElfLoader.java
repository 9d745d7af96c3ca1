package dev.nestedvm;

import dev.nestedvm.machine.Code;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.ServiceLoader;

/**
 * Loads ELF files that were not translated when the application was built. Any thread may use one.
 *
 * <pre>{@code
 * Elf codec = ElfLoader.find().load(Path.of("codec.elf"));
 * try (Library library = codec.newLibrary()) {
 *   int sum = library.invoke("checksum", "hello", 5);
 * }
 * }</pre>
 */
public interface ElfLoader {
  /**
   * {@return a loader that translates, if the artifact {@code nestedvm-loader} is on the class path
   * or module path, and otherwise the {@link #interpreter}}
   */
  static ElfLoader find() {
    Iterator<ElfLoader> installed = ServiceLoader.load(ElfLoader.class).iterator();
    return installed.hasNext() ? installed.next() : interpreter();
  }

  /** {@return a loader that needs no other process and no cache, but whose code runs slowly} */
  static ElfLoader interpreter() {
    return new InterpretingLoader();
  }

  /**
   * Loads a file, and runs none of it.
   *
   * @param file a path in any {@link java.nio.file.FileSystem}
   * @return the file as it is now
   * @throws IOException if it cannot be read or is not a file that NestedVM runs, with the reason
   */
  Elf load(Path file) throws IOException;

  /**
   * Loads a file's content, and runs none of it.
   *
   * @param file the bytes, which may change once this has returned
   * @return the file, under the name {@code program}
   * @throws IOException if it is not a file that NestedVM runs, with the reason
   */
  Elf load(byte[] file) throws IOException;

  /**
   * Translates a file that a guest has executed or mapped, without reading any other.
   *
   * @param bias what a dynamic linker has added to the file's addresses
   * @param base the first address of the guest's memory, or zero for a static executable
   * @return null to have it interpreted
   * @hidden
   */
  default Code translateForGuest(byte[] file, int bias, int base) throws IOException {
    return null;
  }
}
