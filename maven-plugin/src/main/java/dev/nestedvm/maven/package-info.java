/** The Maven plugin {@code dev.nestedvm:nestedvm-maven-plugin}. */
package dev.nestedvm.maven;
