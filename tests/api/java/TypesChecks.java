import com.acme.Types;
import dev.nestedvm.Scope;
import java.util.ArrayList;
import java.util.List;

/** Gives each check an instance of the Types library, and a scope. */
class TypesChecks extends Checks implements Types.Imports {
  final List<String> log = new ArrayList<>();
  final Types types = new Types(this);
  final Scope scope = types.scope();

  @Override
  public double host_scale(double value, int by) {
    return value * by;
  }

  @Override
  public void host_log(String message) {
    log.add(message);
  }

  @Override
  void finish() {
    scope.close();
    types.close();
  }
}
