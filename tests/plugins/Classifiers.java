import dev.nestedvm.sidecar.Coordinates;

/** Prints the classifier for each pair of arguments: an os.name and an os.arch. */
public final class Classifiers {
  private Classifiers() {}

  public static void main(String[] args) {
    for (int i = 0; i < args.length; i += 2) {
      System.setProperty("os.name", args[i]);
      System.setProperty("os.arch", args[i + 1]);
      System.out.println(Coordinates.hostClassifier().orElse("none"));
    }
  }
}
