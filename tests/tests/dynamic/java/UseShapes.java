import com.acme.Shapes;
import dev.nestedvm.CType;
import dev.nestedvm.NullPointerFault;
import dev.nestedvm.Pointer;
import dev.nestedvm.Scope;
import dev.nestedvm.Snapshot;

/** Calls shapes.c. BONUS stands for the parameters that its compiler leaves `bonus` with. */
final class UseShapes implements Shapes.Imports {
  @Override
  public double weigh(String name, double area) {
    return name.length() * area;
  }

  @Override
  public int bonus(int value /* BONUS */) {
    return 10 * value;
  }

  public static void main(String[] args) {
    try (Shapes shapes = new Shapes(new UseShapes());
        Scope scope = shapes.scope()) {
      Shapes.box box = Shapes.box.allocate(scope).width(2).height(1.25);
      System.out.println(shapes.started() + " " + shapes.weight(box) + " " + shapes.with_bonus(4));
      Pointer<Byte> text = shapes.copy("copied");
      System.out.println(text.string() + " " + shapes.invoke(CType.INT, "strlen", text));
      text.free();
      try (Shapes twin = Snapshot.of(shapes).newInstance()) {
        System.out.println(twin.with_bonus(4));
        twin.crash((Pointer<Integer>) null);
      } catch (NullPointerFault fault) {
        System.out.println(fault.getStackTrace()[0].getFileName());
      }
    }
  }
}
