package dev.nestedvm;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/** Reads and writes the bits of one scalar or bit-field, at a buffer's position. */
final class Bits {
  private Bits() {}

  static long load(ByteBuffer from, CType<?> type) {
    if (type.skip == 0 && type.width == 32) {
      return from.getInt();
    } else if (type.skip == 0 && type.width == 64) {
      return from.getLong();
    } else if (type.skip == 0 && type.width == 16) {
      return from.getShort();
    } else if (type.skip == 0 && type.width == 8) {
      return from.get();
    }
    long bits = 0;
    for (int bit = 0; bit < type.width; bit++) {
      int place = place(from, type, bit);
      bits |= (from.get(from.position() + place / 8) >> place % 8 & 1L) << bit;
    }
    return bits;
  }

  static void store(ByteBuffer to, CType<?> type, long bits) {
    if (type.skip == 0 && type.width == 32) {
      to.putInt((int) bits);
    } else if (type.skip == 0 && type.width == 64) {
      to.putLong(bits);
    } else if (type.skip == 0 && type.width == 16) {
      to.putShort((short) bits);
    } else if (type.skip == 0 && type.width == 8) {
      to.put((byte) bits);
    } else {
      for (int bit = 0; bit < type.width; bit++) {
        int place = place(to, type, bit);
        int index = to.position() + place / 8;
        to.put(index, (byte) (to.get(index) & ~(1 << place % 8) | (bits >> bit & 1) << place % 8));
      }
    }
  }

  /** Returns eight times the byte that holds a bit of the value, plus its significance there. */
  private static int place(ByteBuffer buffer, CType<?> type, int bit) {
    boolean bigEndian = buffer.order() == ByteOrder.BIG_ENDIAN;
    return bigEndian ? (type.skip + type.width - 1 - bit) ^ 7 : type.skip + bit;
  }
}
