package dev.nestedvm.kernel.exec;

import static dev.nestedvm.kernel.Errno.ENOEXEC;

import dev.nestedvm.kernel.Call;
import dev.nestedvm.kernel.Errno;
import dev.nestedvm.kernel.memory.AddressSpace;
import dev.nestedvm.machine.Code;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** A MIPS ELF file, and the compiled code that goes with it, if any. */
public final class Executable {
  static final int PT_LOAD = 1;
  static final int PT_INTERP = 3;

  private static final int HEADER_SIZE = 52;
  private static final int PF_X = 1;
  private static final int PF_R = 4;
  private static final int ET_EXEC = 2;
  private static final int ET_DYN = 3;
  private static final int EM_MIPS = 8;
  private static final int EF_MIPS_ABI2 = 0x20;
  private static final int EF_MIPS_NAN2008 = 0x400;
  private static final int POSITION_INDEPENDENT_BIAS = 0x400000;
  private static final String CODE_SUFFIX = "_Code";

  /** The file of each translated program, read once and never changed. */
  private static final ClassValue<byte[][]> IMAGES =
      new ClassValue<>() {
        @Override
        protected byte[][] computeValue(Class<?> type) {
          return new byte[1][];
        }
      };

  public final byte[] file;
  final Code code;

  /** What /proc/self/exe points to. */
  public final String path;

  /** Null unless it is a translation of a dynamic program or of a shared library. */
  public final Libraries libraries;

  final ByteBuffer elf;

  /** A program header. */
  static final class Segment {
    int type;
    int offset;
    int address;
    int fileSize;
    int size;
    int flags;

    boolean isCode() {
      return type == PT_LOAD && flags == (PF_R | PF_X) && fileSize > 0;
    }
  }

  private Executable(byte[] file, Code code, String path) {
    Errno.require(isElf(file), ENOEXEC);
    this.file = file;
    this.path = path;
    elf = ByteBuffer.wrap(file).order(bigEndian() ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    int bias = isPositionIndependent() ? POSITION_INDEPENDENT_BIAS : 0;
    this.code = code != null ? code : Code.interpreted(start() + bias, bias, file);
    boolean translated = this.code.interpretedFile() == null;
    libraries = translated && dynamicLinker() != null ? Libraries.of(code) : null;
  }

  /** The program that has this code. */
  public static Executable of(Code code) {
    if (code.interpretedFile() != null) {
      return new Executable(code.interpretedFile(), code, "/proc/programs/program");
    }
    String name = stem(code.getClass()).toLowerCase(Locale.ROOT);
    return new Executable(image(code), code, "/proc/programs/" + Call.encode(name));
  }

  /** A file for the interpreter; ENOEXEC if it is not a 32-bit MIPS executable. */
  public static Executable interpret(byte[] file, String path) {
    return new Executable(file, null, path);
  }

  private static byte[] image(Code code) {
    byte[][] cell = IMAGES.get(code.getClass());
    synchronized (cell) {
      if (cell[0] == null) {
        try (InputStream in = code.openImage()) {
          cell[0] = in.readAllBytes();
        } catch (IOException e) {
          throw new UncheckedIOException("cannot read the image of " + stem(code.getClass()), e);
        }
      }
      return cell[0];
    }
  }

  public Code code() {
    return code;
  }

  /** The same program under another name. */
  public Executable at(String otherPath) {
    return new Executable(file, code, otherPath);
  }

  /** The same static program with the code that was translated from it. */
  Executable with(Code translation) {
    return new Executable(file, translation, path);
  }

  private static String stem(Class<?> type) {
    String name = type.getName();
    int end = name.endsWith(CODE_SUFFIX) ? name.length() - CODE_SUFFIX.length() : name.length();
    return name.substring(name.lastIndexOf('.') + 1, end);
  }

  /** Whether a file starts as a 32-bit MIPS executable does. */
  public static boolean isElf(byte[] file) {
    if (file.length < HEADER_SIZE || ByteBuffer.wrap(file).getInt() != 0x7f454c46 || file[4] != 1) {
      return false;
    }
    ByteBuffer header = ByteBuffer.wrap(file);
    header.order(file[5] == 2 ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN);
    return header.getShort(18) == EM_MIPS
        && (header.getShort(16) == ET_EXEC || header.getShort(16) == ET_DYN)
        && (header.getInt(36) & EF_MIPS_ABI2) == 0;
  }

  /** Whether {@code other} is the file that this program was translated from. */
  public boolean isTranslationOf(byte[] other) {
    if (libraries != null && libraries.program.isOriginal(other)) {
      return true;
    }
    // The translator drops the section headers, and the fields at 32 and 46 that describe them.
    return other.length >= file.length
        && Arrays.equals(file, 0, 32, other, 0, 32)
        && Arrays.equals(file, 36, 46, other, 36, 46)
        && Arrays.equals(file, HEADER_SIZE, file.length, other, HEADER_SIZE, file.length);
  }

  /** The last part of its path, as Java text. */
  public String name() {
    return Call.decode(path.substring(path.lastIndexOf('/') + 1));
  }

  /** The path of the dynamic linker that the file asks for, or null. */
  public String dynamicLinker() {
    for (Segment segment : segments()) {
      if (segment.type == PT_INTERP && segment.fileSize > 0) {
        String padded =
            new String(file, segment.offset, segment.fileSize, StandardCharsets.ISO_8859_1);
        return padded.split("\0", 2)[0];
      }
    }
    return null;
  }

  boolean isPositionIndependent() {
    return elf.getShort(16) == ET_DYN;
  }

  boolean bigEndian() {
    return file[5] == 2;
  }

  boolean nan2008() {
    return (elf.getInt(36) & EF_MIPS_NAN2008) != 0;
  }

  int entry() {
    return elf.getInt(24);
  }

  int headersOffset() {
    return elf.getInt(28);
  }

  int headerCount() {
    return Short.toUnsignedInt(elf.getShort(44));
  }

  /** The segments that the kernel acts on, checked against the file. */
  List<Segment> segments() {
    int first = headersOffset();
    Errno.require(first >= 0 && first + 32L * headerCount() <= file.length, ENOEXEC);
    List<Segment> segments = new ArrayList<>();
    for (int at = first; at < first + 32 * headerCount(); at += 32) {
      Segment segment = new Segment();
      segment.type = elf.getInt(at);
      segment.offset = elf.getInt(at + 4);
      segment.address = elf.getInt(at + 8);
      segment.fileSize = elf.getInt(at + 16);
      segment.size = elf.getInt(at + 20);
      segment.flags = elf.getInt(at + 24);
      if ((segment.type == PT_LOAD && segment.size != 0) || segment.type == PT_INTERP) {
        Errno.require(
            (segment.offset | segment.address | segment.fileSize) >= 0
                && segment.fileSize <= segment.size
                && (segment.fileSize == 0 || segment.fileSize <= file.length - segment.offset)
                && segment.size <= Integer.MAX_VALUE - POSITION_INDEPENDENT_BIAS - segment.address,
            ENOEXEC);
        segments.add(segment);
      }
    }
    Errno.require(!segments.isEmpty(), ENOEXEC);
    return segments;
  }

  /** The lowest page, before any bias. */
  int start() {
    int start = Integer.MAX_VALUE;
    for (Segment segment : segments()) {
      start = Math.min(start, segment.address & -AddressSpace.PAGE);
    }
    return start;
  }

  /** The end of the highest segment, before any bias. */
  int end() {
    int end = 0;
    for (Segment segment : segments()) {
      end = Math.max(end, segment.address + segment.size);
    }
    return end;
  }
}
