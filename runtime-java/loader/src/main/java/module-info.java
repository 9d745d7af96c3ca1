/** Translates ELF files while an application runs. {@link dev.nestedvm.ElfLoader#find} finds it. */
module dev.nestedvm.loader {
  requires transitive dev.nestedvm;

  exports dev.nestedvm.loader;

  provides dev.nestedvm.ElfLoader with
      dev.nestedvm.loader.TranslatingLoader;
}
