package dev.nestedvm.kernel;

import static dev.nestedvm.kernel.Errno.EINVAL;

import dev.nestedvm.kernel.io.OpenFile;
import dev.nestedvm.machine.Memory;
import java.nio.charset.StandardCharsets;

/**
 * One system call and its arguments.
 *
 * <p>Guest strings are bytes in no known encoding. The kernel holds them as ISO 8859-1 strings, one
 * character a byte, so that they come back unchanged.
 */
public final class Call {
  public final Task task;
  public final GuestProcess process;
  public final Memory memory;
  public final String name;
  public final int a0;
  public final int a1;
  public final int a2;
  public final int a3;
  public final int sp;

  Call(Task task, String name, int a0, int a1, int a2, int a3, int sp) {
    this.task = task;
    this.process = task.process;
    this.memory = process.space.memory;
    this.name = name;
    this.a0 = a0;
    this.a1 = a1;
    this.a2 = a2;
    this.a3 = a3;
    this.sp = sp;
  }

  /** An argument by position, from zero. */
  public int arg(int index) {
    return switch (index) {
      case 0 -> a0;
      case 1 -> a1;
      case 2 -> a2;
      case 3 -> a3;
      default -> memory.getInt(sp + 4 * index);
    };
  }

  /** The 64-bit argument in the pair that starts at an even position. */
  public long longArg(int index) {
    return memory.bigEndian() ? join(arg(index), arg(index + 1)) : join(arg(index + 1), arg(index));
  }

  public static long join(int high, int low) {
    return (long) high << 32 | Integer.toUnsignedLong(low);
  }

  /** The zero-terminated string at a guest address. */
  public String string(int address) {
    int length = memory.stringLength(address);
    return new String(
        memory.bytes(), memory.index(address, length), length, StandardCharsets.ISO_8859_1);
  }

  /** Stores a string and its terminator. */
  public void putString(int address, String string) {
    memory.put(address, bytes(string));
    memory.putByte(address + string.length(), (byte) 0);
  }

  /** Stores as much of a string as fits, with no terminator, and returns how much that is. */
  public int putTruncated(int address, int room, String string) {
    Errno.require(room > 0, EINVAL);
    int length = Math.min(room, string.length());
    memory.put(address, bytes(string), 0, length);
    return length;
  }

  /** Zeroes a structure that the call is about to fill in. */
  public void clear(int address, int length) {
    memory.fill(address, length, (byte) 0);
  }

  /** Stores consecutive words. */
  public void putInts(int address, int... words) {
    for (int i = 0; i < words.length; i++) {
      memory.putInt(address + 4 * i, words[i]);
    }
  }

  /** The open file behind a descriptor. */
  public OpenFile file(int descriptor) {
    return process.descriptors.get(descriptor);
  }

  /** Whether this is the variant of a call whose times have 64-bit seconds. */
  public boolean time64() {
    return name.endsWith("64");
  }

  /** For the default branch of a handler, which the table should never lead to. */
  public IllegalStateException unserved() {
    return new IllegalStateException("the syscall table names a handler that lacks " + name);
  }

  /** The bytes of a guest string. */
  public static byte[] bytes(String guestString) {
    return guestString.getBytes(StandardCharsets.ISO_8859_1);
  }

  /** Java text as a guest string, in UTF-8. */
  public static String encode(String text) {
    return new String(text.getBytes(StandardCharsets.UTF_8), StandardCharsets.ISO_8859_1);
  }

  /** A guest string as Java text. */
  public static String decode(String guestString) {
    return new String(bytes(guestString), StandardCharsets.UTF_8);
  }
}
