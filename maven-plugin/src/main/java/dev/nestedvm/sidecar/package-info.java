/**
 * Finds and runs the {@code nestedvm} executable. Both plugins compile this package, and the loader
 * a part of it, so it uses neither Maven nor Gradle. It is not a supported API.
 */
package dev.nestedvm.sidecar;
