/** Headrace within another program. {@code docs/reference/java-api.md} lists the public API. */
@NullMarked
package io.headrace.app.embed;

import org.jspecify.annotations.NullMarked;
