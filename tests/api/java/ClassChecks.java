import com.acme.Classes;
import dev.nestedvm.Scope;
import java.util.Arrays;
import java.util.List;

class ClassChecks extends Checks {
  public void freeFunctionsOfCxxAreTyped() {
    try (Classes classes = new Classes();
        Scope scope = classes.scope()) {
      Classes.Greeter greeter = classes.greeter_new("Ada");
      same("hello, Ada", classes.greeter_text(greeter));
      classes.greeter_delete(greeter);
      same(24, classes.area(Classes.Size.allocate(scope).width(3).height(4), Classes.Mode_SMALL));
      same(List.of(12, -20), List.of(classes.parse("12"), classes.parse("twelve")));
    }
    check(
        Arrays.stream(Classes.class.getMethods()).noneMatch(it -> it.getName().equals("by_value")));
  }
}
