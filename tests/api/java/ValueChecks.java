import com.acme.Types;
import dev.nestedvm.CType;
import dev.nestedvm.Pointer;
import dev.nestedvm.Scope;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Arrays;
import java.util.List;

class ValueChecks extends TypesChecks {
  /** The published FNV-1a test vector for "foobar". */
  private static final long FOOBAR = 0xbf9cf968L;

  public void integersReachC() {
    same("-1 255 -32768 65535 1 -128", types.narrow(-1, 255, -32768, 65535, true, -128));
    same("-1 255 -1 65535 0 0", types.narrow(255, -1, 65535, -1, false, 0));
    same(
        "-5 -1099511627776 4000000000 18446744073709551615",
        types.wide(-5, -(1L << 40), 4_000_000_000L, -1));
  }

  public void integersThatDoNotFitAreRefused() {
    fails(IllegalArgumentException.class, () -> types.narrow(256, 0, 0, 0, true, 0));
    fails(IllegalArgumentException.class, () -> types.wide(0, 0, 1L << 32, 0));
    same("0 0 4294967295 0", types.wide(0, 0, -1, 0));
  }

  public void floatsReachCInEveryPosition() {
    same("1.5 2.5 3.5", types.float_float_float(1.5f, 2.5f, 3.5f));
    same("1.5 2.5 3", types.float_double_int(1.5f, 2.5, 3));
    same("1.5 2.5 3", types.double_float_int(1.5, 2.5f, 3));
    same("1 2.5 3.5", types.int_double_float(1, 2.5, 3.5f));
    same("1.5 2 3.5", types.float_int_float(1.5f, 2, 3.5f));
  }

  public void resultsKeepTheirValues() {
    same(
        List.of(-1, 255, -1, 65535),
        List.of(types.to_char(-1), types.to_byte(-1), types.to_short(-1), types.to_word(-1)));
    same(0xffffffffL, types.to_unsigned(-1));
    same(List.of(true, false), List.of(types.is_odd(3), types.is_odd(2)));
    same(0x123456789L << 20, types.shift(0x123456789L, 20));
    same(1.25f, types.half(2.5f));
    same(1.0 / 3, types.third(1));
  }

  public void varargsArePromoted() {
    same(
        "1 2.5 x 1099511627776 3.5 é 1 -2 (null)",
        types.show(
            "%d %g %c %lld %g %s %d %d %s",
            1, 2.5f, 'x', 1L << 40, 3.5, "é", true, (byte) -2, scope.string("(null)")));
    same(7.5, types.sum_doubles(1, 2.5f, 4.0, 0.0));
    fails(IllegalArgumentException.class, () -> types.show("%s", new Object()));
  }

  public void textHasEveryForm() {
    byte[] bytes = "foobar".getBytes(StandardCharsets.UTF_8);
    same(FOOBAR, types.checksum("foobar", 6));
    same(FOOBAR, types.checksum(bytes, 6));
    same(FOOBAR, types.checksum(scope.bytes(bytes), 6));
    ByteBuffer direct = ByteBuffer.allocateDirect(9).put(new byte[3]).put(bytes).position(3);
    same(FOOBAR, types.checksum(direct, 6));
    same(3, direct.position());
    String large = "日本語".repeat(100_000);
    same(large, types.same_text(large));
    same(null, types.same_text((String) null));
    same("bytes", types.same_text("bytes".getBytes(StandardCharsets.UTF_8)));
    Pointer<Byte> kept = scope.string("kept");
    same(kept, types.same_text_pointer(kept));
  }

  public void resultsThatPointIntoArgumentsSurviveTheCall() {
    Pointer<Byte> found = types.find("hello", 'l');
    types.checksum("overwrites the stack", 20);
    same("llo", found.string());
    same(2, types.total_length(scope.strings(types.same_text(found.plus(1)))));
    same(null, types.find("hello", 'z'));
  }

  public void memoryFromMallocIsFreed() {
    Pointer<Byte> copy = types.duplicate("mine");
    same("mine", copy.string());
    copy.free();
    Pointer<Integer> owned = types.allocate(CType.INT, 4);
    same(0, owned.get(3));
    types.invoke("free", owned);
    fails(IllegalStateException.class, () -> scope.string("scoped").free());
  }

  public void arraysAreCopiedInAndOut() {
    short[] a = {1, 255};
    int[] b = {2, 65535};
    long[] c = {3, 0xffffffffL};
    float[] d = {4, 0.5f};
    double[] e = {5, -0.25};
    types.add_one(a, b, c, d, e, 2);
    Object[] expected = {
      new short[] {2, 256},
      new int[] {3, 65536},
      new long[] {4, 1L << 32},
      new float[] {5, 1.5f},
      new double[] {6, 0.75}
    };
    same(expected, new Object[] {a, b, c, d, e});

    byte[] large = new byte[1 << 20];
    types.fill(large, 7, large.length - 1);
    same(new byte[] {7, 0}, Arrays.copyOfRange(large, large.length - 2, large.length));
    ByteBuffer buffer = ByteBuffer.allocate(4).position(1).limit(3);
    types.fill(buffer, 8, 2);
    same(new byte[] {0, 8, 8, 0}, buffer.array());
  }

  public void constArraysAreNotCopiedBackAndAliasesAreKept() {
    byte[] data = {1};
    types.scribble(data);
    same(new byte[] {1}, data);
    check(types.are_same(data, data));
    check(!types.are_same(data, data.clone()));
    check(types.are_same(Pointer.none(), null));
  }

  public void anOverrunArrayEndsTheInstance() {
    fails(IndexOutOfBoundsException.class, () -> types.fill(new byte[4], 1, 6));
    check(!types.isOpen());
  }

  public void pointersAreTypedAndCopyInBulk() {
    Pointer<Integer> a = scope.allocate(CType.SHORT, 2).write(new short[] {1, -2});
    Pointer<Integer> b = scope.allocate(CType.INT, 2).write(new int[] {3, 4});
    Pointer<Long> c = scope.allocate(CType.LONG_LONG, 2).set(1, 1L << 40);
    Pointer<Float> d = scope.allocate(CType.FLOAT, 2).write(new float[] {5, 6});
    Pointer<Double> e = scope.allocate(CType.DOUBLE, 2).set(7.5);
    types.add_one(a, b, c, d, e, 2);
    same(
        List.of(-1, 5, (1L << 40) + 1, 7f, 8.5),
        List.of(a.get(1), b.get(1), c.get(1), d.get(1), e.get()));
    double[] doubles = new double[2];
    e.read(doubles);
    same(new double[] {8.5, 1}, doubles);
    fails(IllegalArgumentException.class, () -> types.add_one(b, a, c, d, e, 2));

    Pointer<Byte> bytes =
        scope.allocate(CType.BYTE, 4).write(ByteBuffer.wrap(new byte[] {1, 2, 3}));
    ByteBuffer out = ByteBuffer.allocate(2);
    bytes.plus(1).read(out);
    same(ByteBuffer.wrap(new byte[] {2, 3}), out.flip());
    same(6, types.total_length(scope.strings("a", "bc", "def")));
  }

  public void badAccessesThrowAndHarmNothing() {
    Pointer<Integer> pair = scope.allocate(CType.INT, 2);
    fails(IndexOutOfBoundsException.class, () -> pair.get(2));
    fails(IndexOutOfBoundsException.class, () -> pair.set(-1, 0));
    fails(IndexOutOfBoundsException.class, () -> pair.write(new byte[9]));
    fails(IndexOutOfBoundsException.class, () -> types.pointerAt(CType.INT, 0).get());
    fails(IndexOutOfBoundsException.class, () -> types.pointerAt(CType.INT, -4).get());
    Pointer<Byte> stale;
    try (Scope inner = types.scope()) {
      stale = inner.string("stale");
    }
    fails(IllegalStateException.class, stale::string);
    fails(IllegalStateException.class, () -> types.checksum(stale, 5));
    try (Types other = new Types(this)) {
      fails(IllegalArgumentException.class, () -> other.checksum(scope.string("x"), 1));
    }
    check(types.isOpen());
  }

  public void pointersSurviveGrowth() {
    Pointer<Integer> early = scope.allocate(CType.INT).set(123);
    Pointer<Byte> large = scope.allocate(CType.BYTE, 40 << 20).set((40 << 20) - 1, (byte) 5);
    same(123, early.get());
    types.fill(early, 0, 4);
    same(0, early.get());
    same((byte) 5, large.get((40 << 20) - 1));
  }

  public void enumsAreConstants() {
    same(List.of(0, 200, -7), List.of(Types.RED, Types.GREEN, Types.BLUE));
    same(List.of(40000, 0x80000000), List.of(Types.UNMENTIONED, Types.HIGH_BIT));
    same(Types.BLUE, types.after(Types.GREEN));
    same(1L << 41, types.twice(Types.HUGE_VALUE));
    check(
        Arrays.stream(Types.class.getFields()).noneMatch(field -> field.getName().startsWith("_")));
  }

  public void globalsHaveAccessors() {
    same(List.of(5, 1.5, "carpe diem"), List.of(types.tally(), types.ratio(), types.motto()));
    same(List.of(-6, 7), List.of(types.grid().get(1).get(2), types.origin().x()));
    types.tally(6).motto(scope.string("new")).origin().y(9);
    types.grid().get(1).set(40);
    same("6 new 40 9", types.show_globals());
    fails(IndexOutOfBoundsException.class, () -> types.grid().get(0).get(3));
    same(6, types.symbol("tally").as(CType.INT).get());
  }

  public void namesThatCollideGetAnUnderscore() {
    same(
        List.of(1234, 2, 3, 4),
        List.of(types.native__(1, 2, 3, 4), types.native_(), types.hashCode_(), types.scope_()));
    same(
        List.of(5, 6, 7, 8, 9),
        List.of(
            types.beginCall_(),
            types.duplicateInstance_(),
            types.größe(),
            types.dollar_sign(),
            types.notify_()));
    same(List.of(1, 97, 98), List.of(types.isOpen(1), types.symbol_("a"), types.invoke_("b")));
  }

  public void onlyTheLibrarysOwnGlobalsAreExported() {
    List<String> names =
        Arrays.stream(Types.class.getDeclaredMethods()).map(Method::getName).toList();
    for (String name : List.of("is_static", "is_hidden", "conjugate", "malloc", "__udivdi3")) {
      same(name + " false", name + " " + names.contains(name));
    }
    same(3, types.invoke("hashCode"));
    same(1.25f, types.invoke(CType.FLOAT, "half", 2.5f));
    fails(IllegalArgumentException.class, () -> types.invoke("no_such_function"));
  }
}
