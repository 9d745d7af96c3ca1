package dev.nestedvm.kernel.exec;

import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Map;

/** What the sections of an untranslated file tell a Java caller. A damaged file tells nothing. */
public final class SymbolTable {
  private static final int SECTION_SIZE = 40;
  private static final int SYMBOL_SIZE = 16;
  private static final int SHT_SYMTAB = 2;
  private static final int SHT_MIPS_ABIFLAGS = 0x7000002a;
  private static final int SOFT_FLOAT = 3;
  private static final int STB_LOCAL = 0;
  private static final int STT_OBJECT = 1;
  private static final int STT_FUNC = 2;
  private static final int STT_FILE = 4;

  /** The functions and variables with external linkage. */
  public final Map<String, Integer> addresses = new HashMap<>();

  public boolean softFloat;
  public boolean hasImports;

  private final ByteBuffer elf;

  public SymbolTable(Executable executable) {
    elf = executable.elf;
    try {
      for (int index = 0; index < Short.toUnsignedInt(elf.getShort(48)); index++) {
        int type = elf.getInt(section(index) + 4);
        if (type == SHT_SYMTAB) {
          readSymbols(index, executable.code.loadBias());
        } else if (type == SHT_MIPS_ABIFLAGS) {
          softFloat = elf.get(content(index) + 7) == SOFT_FLOAT;
        }
        int name = content(Short.toUnsignedInt(elf.getShort(50))) + elf.getInt(section(index));
        hasImports |= text(name).equals("nestedvm_imports");
      }
    } catch (IndexOutOfBoundsException e) {
      addresses.clear();
    }
  }

  private void readSymbols(int table, int bias) {
    int names = content(elf.getInt(section(table) + 24));
    int end = content(table) + elf.getInt(section(table) + 20);
    // Linkers make hidden symbols local, glibc's malloc among them. GNU ld also drops the mark, but
    // lists them under a file with no name.
    boolean madeLocal = false;
    for (int at = content(table); at < end; at += SYMBOL_SIZE) {
      int type = elf.get(at + 12) & 0xf;
      boolean local = elf.get(at + 12) >> 4 == STB_LOCAL;
      boolean hidden = (elf.get(at + 13) & 3) != 0;
      boolean defined = elf.getShort(at + 14) != 0;
      if (type == STT_FILE) {
        madeLocal = elf.get(names + elf.getInt(at)) == 0;
      } else if ((type == STT_OBJECT || type == STT_FUNC)
          && defined
          && (!local || hidden || madeLocal)) {
        addresses.put(text(names + elf.getInt(at)), elf.getInt(at + 4) + bias);
      }
    }
  }

  private int section(int index) {
    return elf.getInt(32) + SECTION_SIZE * index;
  }

  private int content(int section) {
    return elf.getInt(section(section) + 16);
  }

  private String text(int start) {
    int end = start;
    while (elf.get(end) != 0) {
      end++;
    }
    return new String(elf.array(), start, end - start, StandardCharsets.UTF_8);
  }
}
