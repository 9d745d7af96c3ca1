/** The Gradle plugin {@code dev.nestedvm}. */
package dev.nestedvm.gradle;
