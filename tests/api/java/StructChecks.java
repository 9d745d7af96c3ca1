import com.acme.Types;
import com.acme.Types.everything;
import com.acme.Types.point;
import dev.nestedvm.Pointer;
import java.util.List;

class StructChecks extends TypesChecks {
  public void javaReadsWhatCWrote() {
    everything all = everything.allocate(scope);
    types.fill_everything(all);
    same(types.size_of_everything(), (long) everything.TYPE.size());
    same(
        List.of(true, -3, 65000, -(1L << 40), 1.5f, 2.25, 4_000_000_000L),
        List.of(
            all.flag(),
            all.letter(),
            all.word(),
            all.big(),
            all.single(),
            all.precise(),
            all.size()));
    same(
        List.of("label", "la", "name"),
        List.of(all.label(), all.label_pointer().string(2), all.name().string()));
    same(List.of(2, 5, 9), List.of(all.corner().y(), all.path().get(1).x(), all.inner().depth()));
    same(List.of(10, 11, 12), List.of(all.pointer_(), all.class_(), all.hashCode_()));
    same(all, all.next());
    same(null, all.anything());
    same(types.first_byte_set(), all.whole());
  }

  public void javaWritesWhatCReads() {
    everything all = everything.allocate(scope).flag(true).letter(-4).word(60000).big(1L << 50);
    all.single(0.5f).precise(-8).size(3_000_000_000L).label(scope.string("text"));
    all.next(all).anything(all.pointer()).whole(0xcafebabeL).corner(point(1, 2)).inner().depth(4);
    all.name().write("short");
    all.path().set(1, point(3, 0));
    same(
        "1 -4 60000 1125899906842624 0.5 -8 3000000000 text short 2 3 1 1 cafebabe 4",
        types.show_everything(all));
    fails(IndexOutOfBoundsException.class, () -> all.name().write("longer"));
  }

  public void bitFieldsGoBothWays() {
    Types.bits packed = Types.bits.allocate(scope);
    Types.plain_bits plain = Types.plain_bits.allocate(scope);
    types.fill_bits(packed, plain);
    same(
        List.of(-2, 1234, true, Types.HIGH, -(1L << 35), 0xfedcba98L, 77),
        List.of(
            packed.small(),
            packed.medium(),
            packed.flag(),
            packed.level(),
            packed.large(),
            packed.full(),
            packed.unaligned()));
    same(List.of(3, 12, -200), List.of(plain.low(), plain.high(), plain.sign()));
    packed.small(3).flag(false).large(1L << 38).unaligned(-1);
    plain.high(5);
    same("3 1234 0 2 274877906944 fedcba98 -1 3 5 -200", types.show_bits(packed, plain));
    packed.medium(2047).level(Types.MIDDLE).full(1);
    plain.low(15).sign(255);
    same("3 2047 0 1 274877906944 1 -1 15 5 255", types.show_bits(packed, plain));
    fails(IllegalArgumentException.class, () -> plain.low(16));
  }

  public void structsPassByValue() {
    point sum = types.add_points(point(1, 2), types.add_points(point(10, 20), point(100, 200)));
    same(List.of(111, 222), List.of(sum.x(), sum.y()));
    Types.tiny tiny = types.rotate(Types.tiny.allocate(scope).a(1).b(2).c(3));
    same(List.of(2, 3, 1), List.of(tiny.a(), tiny.b(), tiny.c()));

    Types.bulky bulky = Types.bulky.allocate(scope).weight(1.5);
    bulky.values().write(new int[] {1, 2, 3, 4, 5});
    Types.bulky scaled = types.scale(2, bulky, 0.25);
    same(
        List.of(3.25, 10, 5),
        List.of(scaled.weight(), scaled.values().get(4), bulky.values().get(4)));

    same(Float.floatToIntBits(2.5f), types.to_number(2.5f).bits());
    same(3f, types.from_number(types.to_number(2.5f), 0.5f));
    same((1L << 40) + 3, types.unsqueeze(1, Types.squeezed.allocate(scope).tag(2).value(1L << 40)));
  }

  public void returnedStructsBelongToJava() {
    point value = types.add_points(point(1, 2), point(3, 4));
    types.move_right(value);
    fails(IllegalStateException.class, () -> everything.allocate(scope).anything(value.pointer()));
    types.close();
    same(List.of(5, 6), List.of(value.x(), value.y()));
  }

  public void arraysOfStructsAreIndexed() {
    Pointer<point> points = scope.allocate(point.TYPE, 3);
    for (int i = 0; i < 3; i++) {
      points.get(i).x(i).y(10 * i);
    }
    same(33, types.sum_points(points.get(), 3));
    same(20, points.get().pointer().as(point.TYPE).get(2).y());
  }

  public void handlesCrossFiles() {
    Pointer<Types.counter> out = scope.allocate(Types.counter.POINTER);
    same(null, out.get());
    same(0, types.open_counter(out));
    same(2, types.count_twice(out.get()));
    same(101, out.get().history().get(1));
    fails(
        IllegalArgumentException.class,
        () -> types.open_counter(scope.allocate(Types.counter.TYPE)));

    Types.never_defined handle = types.pointerAt(Types.never_defined.TYPE, 0x1234).get();
    same(handle, types.same_handle(handle));
    fails(IllegalStateException.class, () -> scope.allocate(Types.never_defined.TYPE));
  }

  public void alignmentAndAwkwardNamesAreKept() {
    for (int i = 0; i < 8; i++) {
      same(1, types.is_aligned(Types.aligned.allocate(scope)));
    }
    same(
        5,
        types.add_lengths(
            Types.String_.allocate(scope).length(2), Types.string.allocate(scope).size(3)));
  }

  private point point(int x, int y) {
    return point.allocate(scope).x(x).y(y);
  }
}
