import com.acme.Types;
import com.acme.Types.unary;
import dev.nestedvm.CType;
import dev.nestedvm.Pointer;
import dev.nestedvm.Scope;
import dev.nestedvm.StackOverflowFault;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

class CallbackChecks extends TypesChecks {
  public void importsAreAnInterface() {
    same(5.5, types.use_imports(1.5));
    same(List.of("before", "4.5"), log);
    fails(NullPointerException.class, () -> new Types(null));
  }

  public void aLambdaIsAFunctionPointer() {
    int[] values = {3, -1, 2, 9};
    types.sort(values, 4, (a, b) -> b.as(CType.INT).get() - a.as(CType.INT).get());
    same(new int[] {9, 3, 2, -1}, values);
    same(6, types.call_untyped(scope.function(unary.TYPE, value -> value + 1), 5));
  }

  public void everyTypeReachesJavaAndReturns() {
    double mixed =
        types.call_mixed(
            (a, b, c, d, e, f, g) -> {
              same(
                  List.of(1.5f, 2.5, -3, 1L << 40, 4_000_000_000L, 6.5f, true),
                  List.of(a, b, c, d, e, f, g));
              return 0.25;
            });
    same(1.25, mixed);
    same(124f, types.call_floats((a, b, c) -> 100 * a + 10 * b + c));
    same(2 - (1L << 33), types.call_wide((a, b) -> a + b));
    same(
        359,
        types.call_with_structs(
            (a, b, c) -> Types.point.allocate(scope).x(a + b.x()).y(c.x(9).y())));
    types.call_with_text((whole, counted, length) -> log.add(whole + counted.string(length)), null);
    same(List.of("wholecount"), log);
    int variadic =
        types.call_variadic(
            (first, more) -> {
              Pointer<Integer> list = ((Pointer<?>) more[0]).as(CType.INT);
              return (int) (first * 2000) + list.get(0) * 100 + list.get(1) * 10 + list.get(2);
            });
    same(1123, variadic);
  }

  public void javaCallsFunctionPointers() {
    unary negate = types.get_negate();
    same(-4, negate.call(4));
    check(types.is_negate(negate));
    Types.operations operations = types.operations();
    Pointer<Byte> text = scope.string("text");
    same(text, operations.identity().call(text));
    same("string", operations.identity().call("string").string());
    operations.apply(value -> 2 * value);
    same(14, types.apply_operation(7));
    try (Types other = new Types(this)) {
      same(-3, other.sum_over(negate, 3));
    }
  }

  public void callsNestBothWays() {
    same(120, types.sum_over(i -> types.sum_over(j -> types.sum_over(k -> 1, j), i), 10));
  }

  public void exceptionsPassThroughC() {
    RuntimeException mine = new ArrayIndexOutOfBoundsException("not a crash of the guest");
    unary throwing =
        value -> {
          throw mine;
        };
    for (int i = 0; i < 20_000; i++) {
      check(
          mine
              == fails(
                  RuntimeException.class,
                  () -> types.sum_over(j -> types.catch_jump(throwing), 1)));
    }
    unary catching =
        value -> {
          fails(RuntimeException.class, () -> types.sum_over(throwing, 1));
          return value;
        };
    same(45, types.sum_over(catching, 10));
  }

  public void longjmpPassesThroughJava() {
    unary jumping =
        value -> {
          try (Scope inner = types.scope()) {
            inner.string("freed while the jump is under way");
            types.jump_out(42);
            return 0;
          }
        };
    same(42, types.catch_jump(jumping));
    same(3, types.sum_over(value -> value, 3));
  }

  public void endlessNestingIsAStackOverflow() {
    types.keep(value -> types.call_kept(value + 1));
    fails(StackOverflowFault.class, () -> types.call_kept(0));
    check(!types.isOpen());
  }

  public void lambdasLastAsLongAsCHoldsThem() {
    unary held = adding(1000);
    types.keep(held);
    check(held == types.get_kept());
    List<WeakReference<unary>> passed = new ArrayList<>();
    for (int i = 0; i < 100_000; i++) {
      unary fresh = adding(i);
      passed.add(new WeakReference<>(fresh));
      same(i, types.sum_over(fresh, 1));
    }
    System.gc();
    // The latest wait for the next collection, and a few addresses are in memory by chance.
    check(passed.stream().filter(lambda -> lambda.get() != null).count() < 20_000);
    same(1001, types.call_kept(1));
  }

  public void closingFromACallbackEndsTheCall() {
    unary closing =
        value -> {
          types.close();
          return 0;
        };
    fails(IllegalStateException.class, () -> types.sum_over(closing, 2));
    fails(IllegalStateException.class, types::tally);
  }

  private static unary adding(int addend) {
    return value -> value + addend;
  }
}
