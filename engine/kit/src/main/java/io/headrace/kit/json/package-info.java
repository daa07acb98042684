/**
 * Checks, reads and writes JSON text without building values from it.
 */
@NullMarked
package io.headrace.kit.json;

import org.jspecify.annotations.NullMarked;
