package dev.nestedvm.machine;

import static dev.nestedvm.machine.Cpu.A3;
import static dev.nestedvm.machine.Cpu.HI;
import static dev.nestedvm.machine.Cpu.LO;
import static dev.nestedvm.machine.Cpu.RA;
import static dev.nestedvm.machine.Cpu.SP;
import static dev.nestedvm.machine.Cpu.T9;
import static dev.nestedvm.machine.Cpu.V0;
import static dev.nestedvm.machine.Cpu.V1;

/**
 * Executes MIPS32r2 instructions from guest memory, on the registers in a {@link Cpu}. It keeps no
 * decoded form, so code written at run time needs no care. It shares nothing with the translator,
 * which makes each a check on the other.
 */
final class Interpreter {
  /** A transfer that stays in the interpreter. */
  static final int BRANCH = 1;

  /** A transfer that sets ra. */
  static final int CALL = 2;

  /** A jump through t9. */
  static final int TAIL_CALL = 3;

  /** A jump through ra. */
  static final int RETURN = 4;

  /** A jump through any other register. */
  static final int JUMP = 5;

  private static final int NONE = 0;

  /** Added to a SPECIAL instruction's function, so that one switch serves the common cases. */
  private static final int SPECIAL = 64;

  /** Instructions between reports to the statistics. */
  private static final int BATCH = 1 << 16;

  private static final int SYS_PIPE = 4042;
  private static final int MAX_ERRNO = 4095;

  /** The kind of transfer with which {@link #execute} ended. */
  int transfer;

  /** The address of the instruction that faulted, or else of the last transfer. */
  int lastPc;

  /** The stack pointer at {@link #lastPc}. */
  int lastSp;

  private final Cpu cpu;
  private final int[] r;
  private final Bus bus;
  private final FpuInterpreter fpu;
  private int unreported;
  private int linkedAddress;
  private int linkedValue;

  Interpreter(Cpu cpu) {
    this.cpu = cpu;
    this.r = cpu.r;
    this.bus = new Bus(cpu);
    this.fpu = new FpuInterpreter(cpu, bus);
  }

  /**
   * Executes up to the end of the delay slot of a call or a jump through a register, or of any
   * branch if a poll or a report is due.
   *
   * @return the address to go on at
   */
  int execute(int start) {
    if (unreported >= BATCH) {
      report();
    }
    if ((start & 3) != 0) {
      throw cpu.faults().badAddress(start);
    }
    final int[] r = this.r;
    final int base = cpu.code.base();
    final boolean big = cpu.bigEndian;
    byte[] mem = cpu.mem;
    int count = unreported;
    int pc = start;
    // A taken transfer waits here while its delay slot runs.
    int waiting = NONE;
    int target = 0;
    try {
      while (true) {
        final int word = Bus.word(mem, pc - base, big);
        final int op = word >>> 26;
        final int rt = (word >>> 16) & 31;
        final int s = r[(word >>> 21) & 31];
        final int immediate = (short) word;
        boolean taken;
        count++;
        instruction:
        {
          switch (op == 0 ? SPECIAL + (word & 63) : op) {
            case 1: // REGIMM
              if ((rt & 12) != 0) {
                trapImmediate(word, pc);
                break instruction;
              }
              taken = (s < 0) == ((rt & 1) == 0); // bltz, bgez, and their likely and link forms
              if (rt >= 16) {
                r[RA] = pc + 8;
                // A branch to the return address only reads the pc.
                if (taken && immediate != 1) {
                  waiting = CALL;
                  pc += 4;
                  target = pc + (immediate << 2);
                  continue;
                }
              }
              if (!taken && (rt & 2) != 0) {
                pc += 4;
              }
              break;
            case 2: // j
            case 3: // jal
              if (op == 3) {
                r[RA] = pc + 8;
              }
              waiting = op == 3 ? CALL : BRANCH;
              pc += 4;
              target = (pc & 0xf0000000) | (word << 6 >>> 4);
              continue;
            case 4: // beq
              taken = s == r[rt];
              break;
            case 5: // bne
              taken = s != r[rt];
              break;
            case 6: // blez
              taken = s <= 0;
              break;
            case 7: // bgtz
              taken = s > 0;
              break;
            case 9: // addiu
              if (rt == SP) {
                cpu.checkStack(s, s + immediate);
              }
              r[rt] = s + immediate;
              break instruction;
            case 10: // slti
              r[rt] = s < immediate ? 1 : 0;
              break instruction;
            case 11: // sltiu
              r[rt] = below(s, immediate);
              break instruction;
            case 12: // andi
              r[rt] = s & (char) word;
              break instruction;
            case 13: // ori
              r[rt] = s | (char) word;
              break instruction;
            case 14: // xori
              r[rt] = s ^ (char) word;
              break instruction;
            case 15: // lui
              r[rt] = word << 16;
              break instruction;
            case 17: // COP1
              if (((word >>> 21) & 31) != 8) {
                fpu.execute(word, pc);
                break instruction;
              }
              taken = fpu.conditionMatches(rt); // bc1f, bc1t, bc1fl, bc1tl
              if (!taken && (rt & 2) != 0) {
                pc += 4;
              }
              break;
            case 20: // beql
            case 21: // bnel
            case 22: // blezl
            case 23: // bgtzl
              taken = (op < 22 ? s == r[rt] : s <= 0) == ((op & 1) == 0);
              if (!taken) {
                pc += 4;
              }
              break;
            case 28:
              special2(word, pc);
              break instruction;
            case 31:
              special3(word, pc);
              break instruction;
            case 32: // lb
              r[rt] = mem[s + immediate - base];
              break instruction;
            case 33: // lh
              r[rt] = Bus.half(mem, s + immediate - base, big);
              break instruction;
            case 35: // lw
              r[rt] = Bus.word(mem, s + immediate - base, big);
              break instruction;
            case 36: // lbu
              r[rt] = mem[s + immediate - base] & 0xff;
              break instruction;
            case 37: // lhu
              r[rt] = Bus.half(mem, s + immediate - base, big) & 0xffff;
              break instruction;
            case 40: // sb
              mem[s + immediate - base] = (byte) r[rt];
              break instruction;
            case 41: // sh
              Bus.setHalf(mem, s + immediate - base, big, (short) r[rt]);
              break instruction;
            case 43: // sw
              Bus.setWord(mem, s + immediate - base, big, r[rt]);
              break instruction;
            case 19: // COP1X
              fpu.executeIndexed(word, pc);
              break instruction;
            case 49: // lwc1
            case 53: // ldc1
              fpu.load(rt, s + immediate, op == 53, pc);
              break instruction;
            case 57: // swc1
            case 61: // sdc1
              fpu.store(rt, s + immediate, op == 61, pc);
              break instruction;
            case SPECIAL: // sll
              r[rd(word)] = r[rt] << (word >>> 6);
              break instruction;
            case SPECIAL + 2: // srl, rotr
              r[rd(word)] = shiftRight(r[rt], word >>> 6, word & (1 << 21));
              break instruction;
            case SPECIAL + 3: // sra
              r[rd(word)] = r[rt] >> (word >>> 6);
              break instruction;
            case SPECIAL + 4: // sllv
              r[rd(word)] = r[rt] << s;
              break instruction;
            case SPECIAL + 6: // srlv, rotrv
              r[rd(word)] = shiftRight(r[rt], s, word & (1 << 6));
              break instruction;
            case SPECIAL + 7: // srav
              r[rd(word)] = r[rt] >> s;
              break instruction;
            case SPECIAL + 8: // jr
            case SPECIAL + 9: // jalr
              waiting = registerTransfer(word, pc);
              target = s;
              pc += 4;
              continue;
            case SPECIAL + 10: // movz
              if (r[rt] == 0) {
                r[rd(word)] = s;
              }
              break instruction;
            case SPECIAL + 11: // movn
              if (r[rt] != 0) {
                r[rd(word)] = s;
              }
              break instruction;
            case SPECIAL + 12:
              syscall(waiting == NONE ? pc + 4 : target);
              mem = cpu.mem;
              break instruction;
            case SPECIAL + 33: // addu
              if ((word & 0x03e0f800) == (SP << 21 | SP << 11)) {
                cpu.checkStack(s, s + r[rt]);
              }
              r[rd(word)] = s + r[rt];
              break instruction;
            case SPECIAL + 35: // subu
              if (rd(word) == SP) {
                cpu.checkStack(s, s - r[rt]);
              }
              r[rd(word)] = s - r[rt];
              break instruction;
            case SPECIAL + 36: // and
              r[rd(word)] = s & r[rt];
              break instruction;
            case SPECIAL + 37: // or
              r[rd(word)] = s | r[rt];
              break instruction;
            case SPECIAL + 38: // xor
              r[rd(word)] = s ^ r[rt];
              break instruction;
            case SPECIAL + 39: // nor
              r[rd(word)] = ~(s | r[rt]);
              break instruction;
            case SPECIAL + 42: // slt
              r[rd(word)] = s < r[rt] ? 1 : 0;
              break instruction;
            case SPECIAL + 43: // sltu
              r[rd(word)] = below(s, r[rt]);
              break instruction;
            default:
              if (op == 0) {
                rareSpecial(word, pc);
              } else {
                rareImmediate(word, pc);
              }
              break instruction;
          }
          // Only conditional branches get here. An untaken likely one has skipped its delay slot.
          pc += 4;
          if (taken) {
            waiting = BRANCH;
            target = pc + (immediate << 2);
          }
          continue;
        }
        r[0] = 0;
        if (waiting == NONE) {
          pc += 4;
        } else if (waiting == BRANCH && count < BATCH && !cpu.pending) {
          pc = target;
          waiting = NONE;
        } else {
          pc -= 4;
          transfer = waiting;
          return target;
        }
      }
    } finally {
      unreported = count;
      lastPc = pc;
      lastSp = r[SP];
    }
  }

  /** Adds the instructions executed since the last report to the statistics. */
  void report() {
    if (unreported > 0) {
      cpu.statistics().record(lastPc, unreported);
      unreported = 0;
    }
  }

  private static int rd(int word) {
    return (word >>> 11) & 31;
  }

  private static long unsigned(int value) {
    return value & 0xffffffffL;
  }

  /** Subtracts, because C2 in JDK 17 can miscompile the usual idioms for an unsigned compare. */
  private static int below(int a, int b) {
    return (int) ((unsigned(a) - unsigned(b)) >>> 63);
  }

  private static int shiftRight(int value, int distance, int rotateBit) {
    return rotateBit == 0 ? value >>> distance : Integer.rotateRight(value, distance);
  }

  /** Links if the instruction is jalr, and returns the kind of transfer. */
  private int registerTransfer(int word, int pc) {
    int link = (word & 1) == 0 ? 0 : rd(word);
    if (link != 0) {
      r[link] = pc + 8;
      return link == RA ? CALL : JUMP;
    }
    int through = (word >>> 21) & 31;
    return through == RA ? RETURN : through == T9 ? TAIL_CALL : JUMP;
  }

  private void syscall(int nextPc) {
    int number = r[V0];
    int result = cpu.resumableSyscall(nextPc);
    boolean failed = result < 0 && result >= -MAX_ERRNO;
    r[V0] = failed ? -result : result;
    r[A3] = failed ? 1 : 0;
    if (number == SYS_PIPE && !failed) {
      r[V1] = cpu.v1;
    }
  }

  private void rareImmediate(int word, int pc) {
    int rt = (word >>> 16) & 31;
    int s = r[(word >>> 21) & 31];
    int address = s + (short) word;
    switch (word >>> 26) {
      case 8 -> r[rt] = checked((long) s + (short) word, pc); // addi
      case 34 -> r[rt] = bus.loadLeft(address, r[rt]); // lwl
      case 38 -> r[rt] = bus.loadRight(address, r[rt]); // lwr
      case 42 -> bus.storeLeft(address, r[rt]); // swl
      case 46 -> bus.storeRight(address, r[rt]); // swr
      case 48 -> { // ll
        linkedAddress = address;
        linkedValue = bus.loadWord(address);
        r[rt] = linkedValue;
      }
      case 56 -> { // sc
        boolean unchanged = bus.loadWord(address) == linkedValue && address == linkedAddress;
        if (unchanged) {
          bus.storeWord(address, r[rt]);
        }
        r[rt] = unchanged ? 1 : 0;
      }
      case 51 -> {} // pref
      default -> throw cpu.illegal(pc);
    }
  }

  private void rareSpecial(int word, int pc) {
    int s = r[(word >>> 21) & 31];
    int t = r[(word >>> 16) & 31];
    switch (word & 63) {
      case 1 -> { // movf, movt
        if (fpu.conditionMatches(word >>> 16)) {
          r[rd(word)] = s;
        }
      }
      case 13 -> { // break: assemblers put a lone code in either half of the field
        int low = (word >>> 6) & 0x3ff;
        int high = (word >>> 16) & 0x3ff;
        throw cpu.trap(pc, high == 0 ? low : low << 10 | high);
      }
      case 15 -> {} // sync
      case 16 -> r[rd(word)] = r[HI]; // mfhi
      case 17 -> r[HI] = s; // mthi
      case 18 -> r[rd(word)] = r[LO]; // mflo
      case 19 -> r[LO] = s; // mtlo
      case 24 -> setAccumulator((long) s * t); // mult
      case 25 -> setAccumulator(unsigned(s) * unsigned(t)); // multu
      case 26 -> divide(s, t); // div
      case 27 -> divide(unsigned(s), unsigned(t)); // divu
      case 32 -> r[rd(word)] = checked((long) s + t, pc); // add
      case 34 -> r[rd(word)] = checked((long) s - t, pc); // sub
      case 48, 49, 50, 51, 52, 54 -> trapIf(word & 7, s, t, (word >>> 6) & 0x3ff, pc);
      default -> throw cpu.illegal(pc);
    }
  }

  private void trapImmediate(int word, int pc) {
    int kind = (word >>> 16) & 31;
    switch (kind) {
      case 8, 9, 10, 11, 12, 14 -> trapIf(kind & 7, r[(word >>> 21) & 31], (short) word, 0, pc);
      case 31 -> {} // synci
      default -> throw cpu.illegal(pc);
    }
  }

  private void trapIf(int condition, int a, int b, int code, int pc) {
    boolean holds =
        switch (condition) {
          case 0 -> a >= b; // tge
          case 1 -> below(a, b) == 0; // tgeu
          case 2 -> a < b; // tlt
          case 3 -> below(a, b) != 0; // tltu
          case 4 -> a == b; // teq
          default -> a != b; // tne
        };
    if (holds) {
      throw cpu.trap(pc, code);
    }
  }

  private void special2(int word, int pc) {
    int s = r[(word >>> 21) & 31];
    int t = r[(word >>> 16) & 31];
    switch (word & 63) {
      case 0 -> setAccumulator(accumulator() + (long) s * t); // madd
      case 1 -> setAccumulator(accumulator() + unsigned(s) * unsigned(t)); // maddu
      case 2 -> r[rd(word)] = s * t; // mul
      case 4 -> setAccumulator(accumulator() - (long) s * t); // msub
      case 5 -> setAccumulator(accumulator() - unsigned(s) * unsigned(t)); // msubu
      case 32 -> r[rd(word)] = Integer.numberOfLeadingZeros(s); // clz
      case 33 -> r[rd(word)] = Integer.numberOfLeadingZeros(~s); // clo
      default -> throw cpu.illegal(pc);
    }
  }

  private void special3(int word, int pc) {
    int s = r[(word >>> 21) & 31];
    int rt = (word >>> 16) & 31;
    int rd = rd(word);
    int low = (word >>> 6) & 31;
    int function = word & 63;
    if (function == 0 && low + rd < 32) { // ext
      r[rt] = (s >>> low) & (-1 >>> (31 - rd));
    } else if (function == 4 && low <= rd) { // ins
      int field = (-1 >>> (31 - rd)) & (-1 << low);
      r[rt] = (r[rt] & ~field) | ((s << low) & field);
    } else if (function == 32) {
      r[rd] =
          switch (low) {
            case 2 -> Integer.rotateRight(Integer.reverseBytes(r[rt]), 16); // wsbh
            case 16 -> (byte) r[rt]; // seb
            case 24 -> (short) r[rt]; // seh
            default -> throw cpu.illegal(pc);
          };
    } else if (function == 59) { // rdhwr
      r[rt] =
          switch (rd) {
            case 0 -> 0; // the processor's number
            case 1 -> 32; // the step for synci
            case 2 -> (int) System.nanoTime(); // the cycle counter
            case 3 -> 2; // cycles per count
            case 29 -> cpu.tls;
            default -> throw cpu.illegal(pc);
          };
    } else {
      throw cpu.illegal(pc);
    }
  }

  private int checked(long exact, int pc) {
    if (exact != (int) exact) {
      throw cpu.trap(pc, Faults.OVERFLOW_CODE);
    }
    return (int) exact;
  }

  /** A zero divisor does not trap; compilers add a trap of their own. */
  private void divide(long dividend, long divisor) {
    r[LO] = (int) (divisor == 0 ? dividend : dividend / divisor);
    r[HI] = (int) (divisor == 0 ? 0 : dividend % divisor);
  }

  private long accumulator() {
    return (long) r[HI] << 32 | unsigned(r[LO]);
  }

  private void setAccumulator(long value) {
    r[HI] = (int) (value >> 32);
    r[LO] = (int) value;
  }
}
