/**
 * Calls translated libraries and runs translated programs.
 *
 * <ul>
 *   <li>A generated class extends {@link dev.nestedvm.Library}, and has a typed method for each C
 *       function. Its {@code start} method runs the C {@code main} as a {@link
 *       dev.nestedvm.GuestProgram}.
 *   <li>{@link dev.nestedvm.Scope}, {@link dev.nestedvm.Pointer}, {@link dev.nestedvm.Struct} and
 *       {@link dev.nestedvm.CType} give access to its memory.
 *   <li>{@link dev.nestedvm.GuestConfig} says what it may use, and a {@link
 *       dev.nestedvm.GuestException} why it stopped.
 *   <li>{@link dev.nestedvm.Snapshot} and {@link dev.nestedvm.Pool} make many instances of one.
 *   <li>An {@link dev.nestedvm.ElfLoader} loads a file that was not translated beforehand.
 * </ul>
 */
package dev.nestedvm;
