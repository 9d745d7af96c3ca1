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
      Shapes.Box box = scope.allocate(Shapes.Box.TYPE).get();
      box.width(2);
      box.height(1.25);
      System.out.println(shapes.started() + " " + shapes.weight(box) + " " + shapes.withBonus(4));
      Pointer<Byte> text = shapes.copy("copied");
      System.out.println(text.readString() + " " + shapes.invoke(CType.INT, "strlen", text));
      text.free();
      try (Shapes twin = Snapshot.of(shapes).create()) {
        System.out.println(twin.withBonus(4));
        twin.crash((Pointer<Integer>) null);
      } catch (NullPointerFault fault) {
        System.out.println(fault.getStackTrace()[0].getFileName());
      }
    }
  }
}
