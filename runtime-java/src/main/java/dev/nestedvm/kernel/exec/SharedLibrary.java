package dev.nestedvm.kernel.exec;

import dev.nestedvm.kernel.fs.RegularFile;
import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.machine.Code;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.zip.CRC32;

/** One of a dynamic program's files, and its home: the addresses that its code was compiled for. */
public final class SharedLibrary {
  /** Identifies it among open files. */
  public final String path;

  final int bias;
  final int start;
  final int end;
  final int alignment;

  /** How a path with no file at it must end to mean this library; empty if none does. */
  final String pathEnd;

  final List<String> names = new ArrayList<>();

  private final Code code;
  private final String role;
  private final int number;
  private final int originalSize;
  private final int originalChecksum;
  private byte[] bytes;

  /** Takes its fields from the index. */
  SharedLibrary(Code code, int number, Iterator<String> fields) {
    this.code = code;
    this.number = number;
    path = Libraries.FOLDER + number;
    role = fields.next();
    bias = Integer.parseUnsignedInt(fields.next());
    start = Integer.parseInt(fields.next());
    end = (int) AddressSpace.pageUp(Integer.parseInt(fields.next()));
    alignment = Integer.parseInt(fields.next());
    originalSize = Integer.parseInt(fields.next());
    originalChecksum = Integer.parseUnsignedInt(fields.next());
    pathEnd = fields.next();
    for (String name = fields.next(); !name.isEmpty(); name = fields.next()) {
      names.add(name);
    }
  }

  /** The jar's copy, which has no sections, and is relocated if it is loaded at start-up. */
  public synchronized byte[] bytes() {
    if (bytes == null) {
      try (InputStream in = code.openRequired(".library" + number)) {
        bytes = in.readAllBytes();
      } catch (IOException e) {
        throw new UncheckedIOException("cannot read the library " + names.get(0), e);
      }
    }
    return bytes;
  }

  /** The most that glibc reserves in order to align it. The translator leaves that much room. */
  int reservation() {
    return Math.max(end - start, alignment) + alignment;
  }

  boolean isOriginal(byte[] file) {
    if (file.length != originalSize) {
      return false;
    }
    CRC32 checksum = new CRC32();
    checksum.update(file);
    return (int) checksum.getValue() == originalChecksum;
  }

  /** Whether an open file is the jar's copy, or has been identified with it. */
  boolean isOpenAs(OpenFile file) {
    return file != null && path.equals(file.path);
  }

  /** The contents of an open file if it is the one that was translated; otherwise null. */
  public byte[] original(OpenFile file) throws IOException {
    if (!(file instanceof RegularFile regular)
        || !file.readable()
        || regular.size() != originalSize) {
      return null;
    }
    byte[] contents = new byte[originalSize];
    file.readFully(0, contents, 0, originalSize);
    return isOriginal(contents) ? contents : null;
  }

  boolean isLoadedAtStart() {
    return !role.equals("opened");
  }

  boolean isLinker() {
    return role.equals("linker");
  }
}
