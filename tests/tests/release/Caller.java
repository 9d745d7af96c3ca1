import com.acme.Stored;
import dev.nestedvm.DivisionByZeroFault;
import dev.nestedvm.GuestConfig;
import dev.nestedvm.GuestException;
import dev.nestedvm.NullPointerFault;
import dev.nestedvm.Scope;
import dev.nestedvm.Snapshot;
import java.time.Duration;
import java.util.function.Consumer;

/** An application of the stored library. It is stored too, as it was compiled then. */
public final class Caller {
  private static final Stored.Imports IMPORTS = String::length;

  private Caller() {}

  public static void main(String[] args) throws InterruptedException {
    try (Stored stored = new Stored(IMPORTS);
        Scope scope = stored.scope()) {
      Stored.item it = stored.heavier(Stored.item.allocate(scope).x(-2).weight(1), 2, Stored.RIGHT);
      System.out.println(it.x() + " " + it.flag() + " " + it.weight() + " " + it.label());
      System.out.println(stored.fold(new int[] {2, 3}, 2, (sum, value) -> sum * value << 16));
      System.out.println(stored.relay("why") + " " + stored.invoke("depth", 4));
      try (Stored clone = Snapshot.of(stored).newInstance()) {
        System.out.println(clone.total() >> 32);
      }
    }
    GuestException fault = failure(GuestConfig.isolated(), stored -> stored.invoke("read_from", 0));
    System.out.println((fault instanceof NullPointerFault) + " " + fault.getStackTrace()[0]);
    fault = failure(GuestConfig.isolated(), stored -> stored.divide(1, 0));
    System.out.println(fault instanceof DivisionByZeroFault);
    System.out.println(failure(GuestConfig.isolated(), stored -> stored.depth(-1)).getClass());
    GuestConfig brief = GuestConfig.isolated().toBuilder().timeout(Duration.ofSeconds(2)).build();
    System.out.println(failure(brief, Stored::spin).getClass());
    System.out.println(Stored.start(GuestConfig.isolated()).waitFor());
  }

  private static GuestException failure(GuestConfig config, Consumer<Stored> call) {
    try (Stored stored = new Stored(config, IMPORTS)) {
      call.accept(stored);
    } catch (GuestException e) {
      return e;
    }
    throw new AssertionError("the call returned");
  }
}
