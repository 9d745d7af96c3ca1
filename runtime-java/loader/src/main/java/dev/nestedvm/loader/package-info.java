/** The {@link dev.nestedvm.ElfLoader} that translates, and its options. */
package dev.nestedvm.loader;
