/**
 * Runs C, C++ and Fortran that {@code nestedvm} has translated. Applications use the package {@link
 * dev.nestedvm}; {@code dev.nestedvm.machine} is exported for generated code alone.
 */
module dev.nestedvm {
  // The launcher passes Ctrl-C on to the guest through sun.misc.Signal.
  requires jdk.unsupported;

  exports dev.nestedvm;
  exports dev.nestedvm.machine;

  uses dev.nestedvm.ElfLoader;
}
