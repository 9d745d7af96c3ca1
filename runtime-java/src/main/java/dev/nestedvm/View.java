package dev.nestedvm;

/** A generated object that stands for whatever is at an address: a struct or a function. */
abstract class View {
  /** Null in a prototype, which only makes other views. */
  final Pointer<?> at;

  View(Pointer<?> at) {
    this.at = at;
  }

  abstract View viewAt(Pointer<?> pointer);

  /** Views are equal if they are of the same type and have the same address. */
  @Override
  public final boolean equals(Object other) {
    return other instanceof View that && getClass() == that.getClass() && at.equals(that.at);
  }

  @Override
  public final int hashCode() {
    return at.hashCode();
  }

  @Override
  public final String toString() {
    return at.toString();
  }
}
