package dev.nestedvm;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;

/**
 * Copies between guest memory and a primitive array, or the rest of a {@link ByteBuffer}. No
 * position changes.
 */
final class Bulk {
  private Bulk() {}

  static byte[] terminated(String text) {
    return text.concat("\0").getBytes(StandardCharsets.UTF_8);
  }

  /** Returns the size in bytes. */
  static long size(Object data) {
    if (data instanceof byte[] array) {
      return array.length;
    } else if (data instanceof ByteBuffer buffer) {
      return buffer.remaining();
    } else if (data instanceof short[] array) {
      return 2L * array.length;
    } else if (data instanceof int[] array) {
      return 4L * array.length;
    } else if (data instanceof float[] array) {
      return 4L * array.length;
    } else if (data instanceof long[] array) {
      return 8L * array.length;
    } else if (data instanceof double[] array) {
      return 8L * array.length;
    }
    throw new IllegalArgumentException("cannot pass a " + data.getClass().getTypeName() + " to C");
  }

  static void write(Object data, ByteBuffer memory) {
    if (data instanceof byte[] array) {
      memory.put(memory.position(), array);
    } else if (data instanceof ByteBuffer buffer) {
      memory.put(memory.position(), buffer, buffer.position(), memory.remaining());
    } else if (data instanceof short[] array) {
      memory.asShortBuffer().put(array);
    } else if (data instanceof int[] array) {
      memory.asIntBuffer().put(array);
    } else if (data instanceof float[] array) {
      memory.asFloatBuffer().put(array);
    } else if (data instanceof long[] array) {
      memory.asLongBuffer().put(array);
    } else {
      memory.asDoubleBuffer().put((double[]) data);
    }
  }

  static void read(ByteBuffer memory, Object data) {
    if (data instanceof byte[] array) {
      memory.get(memory.position(), array);
    } else if (data instanceof ByteBuffer buffer) {
      buffer.put(buffer.position(), memory, memory.position(), memory.remaining());
    } else if (data instanceof short[] array) {
      memory.asShortBuffer().get(array);
    } else if (data instanceof int[] array) {
      memory.asIntBuffer().get(array);
    } else if (data instanceof float[] array) {
      memory.asFloatBuffer().get(array);
    } else if (data instanceof long[] array) {
      memory.asLongBuffer().get(array);
    } else {
      memory.asDoubleBuffer().get((double[]) data);
    }
  }
}
