/** The {@code inline} and {@code generator} sources, whose records come from the config and not from outside. */
@NullMarked
package io.headrace.plugins.files.sample;

import org.jspecify.annotations.NullMarked;
