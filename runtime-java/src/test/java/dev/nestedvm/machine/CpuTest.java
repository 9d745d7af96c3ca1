package dev.nestedvm.machine;

import static dev.nestedvm.machine.Cpu.A0;
import static dev.nestedvm.machine.Cpu.SP;
import static dev.nestedvm.machine.Cpu.V0;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.nestedvm.MemoryFault;
import dev.nestedvm.NullPointerFault;
import dev.nestedvm.StackOverflowFault;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Crossings between Java, the interpreter and compiled code, for which lambdas stand in. */
class CpuTest {
  private static final int BASE = 0x400000;
  private static final int COMPILED = BASE + 0x100;
  private static final int LANDING = COMPILED + 8;
  private static final int CALLBACK = 0xca000000;
  private static final int STACK = BASE + 0x30000;
  private static final int S0 = 16;

  private static final int NOP = 0;
  private static final int JR_RA = 0x03e00008;
  private static final int JAL_COMPILED = 0x0c000000 | COMPILED >> 2;
  private static final int MOVE_S1_RA = 0x03e08825;
  private static final int JR_S1 = 0x02200008;
  private static final int MOVE_V0_S0 = 0x02001025;
  private static final int LI_S0_42 = 0x2410002a;

  private final Map<Integer, Runnable> compiled = new HashMap<>();
  private final List<String> kernelCalls = new ArrayList<>();
  private final Cpu cpu = new Cpu(new Lambdas(1), new Recorder(), new byte[0x30000], true, false);

  private final class Lambdas extends Code {
    Lambdas(int abi) {
      super(abi, BASE, 0, 0);
    }

    @Override
    public boolean enter(Cpu caller, int address) {
      compiled.getOrDefault(address, () -> {}).run();
      return compiled.containsKey(address);
    }

    @Override
    protected int[] landingSites() {
      return new int[] {LANDING};
    }
  }

  private final class Recorder implements Kernel {
    @Override
    public int syscall(Cpu caller, int number, int a0, int a1, int a2, int a3, int sp) {
      throw new AssertionError("no test makes a system call");
    }

    @Override
    public void poll(Cpu caller, int sp) {
      kernelCalls.add("poll");
    }

    @Override
    public void fault(Cpu caller, int signal, int address, int sp) {
      kernelCalls.add("signal " + signal + " at " + address);
    }
  }

  @BeforeEach
  void setUpStack() {
    cpu.r[SP] = STACK;
    cpu.limitStack(STACK - 0x10000);
  }

  private void assemble(int... words) {
    ByteBuffer.wrap(cpu.mem).asIntBuffer().put(words);
  }

  private void onCallback(Runnable callback) {
    cpu.host =
        (caller, address) -> {
          if (address == CALLBACK) {
            callback.run();
          }
          return address == CALLBACK;
        };
  }

  /** Makes COMPILED a function that calls setjmp, then {@code callee}, and returns 7 on landing. */
  private void catchJumpsFrom(int callee) {
    compiled.put(
        COMPILED,
        () -> {
          try {
            cpu.r[SP] = STACK - 32;
            cpu.callUntranslated(callee);
          } catch (RuntimeException thrown) {
            cpu.land(thrown, STACK, LANDING, LANDING);
            cpu.r[V0] = 7;
          }
        });
  }

  @Test
  void anotherInterfaceVersionIsRefusedByName() {
    String message = assertThrows(LinkageError.class, () -> new Lambdas(9)).getMessage();
    assertTrue(message.contains("version 9") && message.contains("version 1"), message);
  }

  @Test
  void theInterpreterKeepsItsSavedRegistersAcrossCompiledCodeAndIsCounted() {
    assemble(MOVE_S1_RA, JAL_COMPILED, LI_S0_42, JR_S1, MOVE_V0_S0);
    compiled.put(COMPILED, () -> Arrays.fill(cpu.r, S0, 32, -1));
    cpu.call(BASE);
    assertEquals(42, cpu.r[V0]);
    assertEquals(5, cpu.statistics().instructions());
    assertTrue(cpu.statistics().toString().contains("100% near 0x00400000"));
  }

  @Test
  void runUntilStopsAtTheEntryOfAFunction() {
    assemble(JAL_COMPILED, LI_S0_42);
    compiled.put(COMPILED, () -> cpu.r[S0] = 0);
    cpu.runUntil(BASE, COMPILED);
    assertEquals(List.of(COMPILED, 42), List.of(cpu.pc, cpu.r[S0]));
  }

  @Test
  void anInterpretedLongjmpLandsInItsCompiledCaller() {
    assemble(JR_S1, NOP);
    cpu.r[S0 + 1] = LANDING;
    catchJumpsFrom(BASE);
    cpu.call(COMPILED);
    assertEquals(7, cpu.r[V0]);
  }

  @Test
  void aJumpPassesThroughACallbackAndItsCall() {
    compiled.put(
        BASE,
        () -> {
          cpu.r[SP] = STACK - 32;
          throw cpu.jump(LANDING);
        });
    onCallback(
        () -> {
          cpu.r[SP] -= 16;
          cpu.call(BASE);
        });
    catchJumpsFrom(CALLBACK);
    cpu.call(COMPILED);
    assertEquals(List.of(7, STACK), List.of(cpu.r[V0], cpu.r[SP]));
  }

  @Test
  void aLibraryCallCarriesOnAfterAContextSwitch() {
    assemble(LI_S0_42, JR_RA, MOVE_V0_S0);
    compiled.put(
        COMPILED,
        () -> {
          throw cpu.switchContext(BASE);
        });
    cpu.call(COMPILED);
    assertEquals(42, cpu.r[V0]);
  }

  @Test
  void aCallbacksOwnExceptionIsNoFault() {
    RuntimeException own = new IndexOutOfBoundsException(3);
    onCallback(
        () -> {
          throw own;
        });
    catchJumpsFrom(CALLBACK);
    assertSame(own, assertThrows(RuntimeException.class, () -> cpu.call(COMPILED)));
    assertEquals(List.of(), kernelCalls);
    assertEquals(STACK, cpu.r[SP]);
  }

  @Test
  void aFaultIsOfferedOnceAndNamesTheInterpretedInstruction() {
    assemble(NOP, 0x8c020008); // lw v0, 8(zero)
    catchJumpsFrom(BASE);
    NullPointerFault fault = assertThrows(NullPointerFault.class, () -> cpu.call(COMPILED));
    assertEquals(List.of("signal 11 at 8"), kernelCalls);
    assertEquals(OptionalInt.of(8), fault.address());
    assertEquals("0x00400004", fault.getStackTrace()[0].getMethodName());
  }

  @Test
  void aBoundsCheckWithNoDetailsIsStillAFault() {
    compiled.put(
        COMPILED,
        () -> {
          throw new ArrayIndexOutOfBoundsException();
        });
    assertFalse(assertThrows(MemoryFault.class, () -> cpu.call(COMPILED)).address().isPresent());
  }

  @Test
  void overflowOfTheJavaStackIsAFault() {
    compiled.put(COMPILED, () -> cpu.code.enter(cpu, COMPILED));
    assertEquals(
        139, assertThrows(StackOverflowFault.class, () -> cpu.call(COMPILED)).exitStatus());
  }

  @Test
  void theStackCheckServesPollsAndIgnoresOtherStacks() {
    int limit = cpu.stackLimit;
    cpu.requestPoll();
    cpu.stackExceeded(STACK, STACK - 8);
    cpu.stackExceeded(BASE + 0x1000, BASE + 0x800);
    assertEquals(List.of("poll"), kernelCalls);
    assertEquals(List.of(limit, false), List.of(cpu.stackLimit, cpu.pending));
    assertThrows(StackOverflowFault.class, () -> cpu.stackExceeded(STACK, BASE));
  }

  @Test
  void aSignalHandlerLeavesNoTrace() {
    compiled.put(
        COMPILED,
        () -> {
          assertEquals(List.of(14, 0), List.of(cpu.r[A0], cpu.tailSp));
          Arrays.fill(cpu.r, -1);
          Arrays.fill(cpu.f, -1);
          cpu.fcsr = 3;
          cpu.v1 = 3;
        });
    cpu.tailSp = STACK;
    int[] before = cpu.r.clone();
    cpu.callHandler(COMPILED, STACK - 64, 14, 0, 0);
    assertArrayEquals(before, cpu.r);
    assertArrayEquals(new int[32], cpu.f);
    assertEquals(List.of(0, 0, STACK), List.of(cpu.fcsr, cpu.v1, cpu.tailSp));
  }
}
